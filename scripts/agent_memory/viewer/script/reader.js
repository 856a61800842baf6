// The reader. The address names what is open, so Back works and anything can be bookmarked.

const HEADS = 120; // Pixels, under the bar and the head of a turn.

const wide = matchMedia("(min-width: 70rem)");
const left = new Map(); // For each step of the history, how the reader was left.
let step;
let openedFrom; // The link that gets the focus back.

function closeReader() {
  if (location.hash) history.pushState(null, "", "#");
  route();
}

// Unlike decodeURI, this never throws.
const addressedKey = () => new URLSearchParams(`key=${location.hash.slice(1)}`).get("key");

function pageAt(key) {
  if (LISTS.has(key)) return listPage(key);
  if (Object.hasOwn(view.summaries, key)) return summaryPage(key);
  const { card, line } = addressed(key);
  if (!card) return;
  return { ...(card.item.cards[0].turn ? sessionPage(card.item) : cardPage(card)), card, line };
}

const scopeOf = (card, line) => (card.turn ? revealTurn(card, line) : $("content"));

function citedPoint(card, line) {
  const scope = scopeOf(card, line);
  const nodes = lineNodes(scope);
  // A turn's heading and topic, and the lines that only repeat it, lead to its start.
  const isBeside = card.turn && (line < card.blocks[0].line || line > card.parts.at(-1).last);
  const isInTitle = card.role === "entry" && line < card.blocks[0]?.line;
  const node = !isInTitle && (isBeside ? nodes[0] : (lineNode(nodes, line) ?? nodes.at(-1)));
  const cited = node || (card.turn ? scope.firstChild : $("title").firstChild);
  cited.classList.add("cited");
  return cited;
}

// The cited line or turn, or else the one that best matches the filter's words or day.
function pointOfInterest({ card, line }) {
  if (line || card.turn) return citedPoint(card, line ?? card.line);
  const best = bestMatch(card, filter.query);
  if (!best.card) {
    const ofTheDay = filter.day !== card.day && card.cards.find((turn) => turn.day === filter.day);
    return ofTheDay && revealTurn(ofTheDay);
  }
  const scope = scopeOf(best.card, best.line?.at);
  return (best.line && lineNode(lineNodes(scope), best.line.at)?.querySelector("mark")) || (best.card.turn && scope);
}

function show(page, before) {
  const reader = $("reader");
  $("about").textContent = page.about;
  const title = html("span", {}, headline(page.title));
  $("title").replaceChildren(page.card ? withMarks(title) : title);
  // The very nodes, so that what was unfolded or typed is still there.
  $("content").replaceChildren(before?.content ?? html("div", {}, page.content));
  $("to-outline").hidden = !$("outline");
  if (!reader.open) reader[wide.matches ? "show" : "showModal"]();
  reader.scrollTop = before?.top ?? 0;
  (before?.link?.isConnected ? before.link : $("title")).focus({ preventScroll: true });
  const point = !before && page.card && pointOfInterest(page);
  const top = point ? point.getBoundingClientRect().top : 0;
  if (top > (2 * innerHeight) / 3) reader.scrollTop = top - Math.max(innerHeight / 3, HEADS);
}

function route() {
  const reader = $("reader");
  if (reader.open) {
    const link = reader.contains(document.activeElement) ? document.activeElement : null;
    left.set(step, { content: $("content").firstChild, top: reader.scrollTop, link });
  }
  if (!history.state) history.replaceState(Math.random(), "");
  step = history.state;
  const key = addressedKey();
  const page = pageAt(key);
  for (const row of document.querySelectorAll("[aria-current]")) row.removeAttribute("aria-current");
  if (page) {
    const href = CSS.escape(hrefTo(page.card?.item.key ?? key));
    document.querySelector(`:is(#timeline, #lists) [href="${href}"]`)?.setAttribute("aria-current", true);
    show(page, left.get(step));
  } else if (reader.open) {
    reader.close();
    (openedFrom?.isConnected ? openedFrom : $("query")).focus();
  }
}

function followLink({ target }) {
  const link = target.closest("a");
  if (link?.closest("main")) openedFrom = link;
  // The address stays the same, but the filter may have changed.
  if (link?.hash === location.hash) show(pageAt(addressedKey()));
}

function startReader() {
  $("close").onclick = closeReader;
  $("to-outline").onclick = () => $("outline").querySelector("a").focus();
  $("reader").oncancel = closeReader;
  fill(document.body, { click: followLink });
  wide.onchange = () => {
    $("reader").close(); // It opens beside the timeline where there is room, and over it where there is none.
    route();
  };
  addEventListener("hashchange", route);
  route();
}
