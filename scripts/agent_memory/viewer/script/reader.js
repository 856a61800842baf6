// The reader. The address names what is open, so Back works and anything can be bookmarked.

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
  return card && { ...cardPage(card), card, line };
}

// The cited line, or else the one that best matches the filter.
function pointOfInterest({ card, line }) {
  const body = $("content").querySelector(".body");
  if (!card) return;
  const nodes = lineNodes(body);
  for (const root of [$("title"), ...nodes]) markWithin(root, filter.query.patterns);
  if (!line) return bestMatch(nodes, filter.query.patterns, (node) => node.textContent)?.querySelector("mark");
  const isInTitle = card.role === "entry" && line < card.blocks[0]?.line;
  const cited = (!isInTitle && (lineNode(nodes, line) ?? nodes.at(-1))) || $("title").firstChild;
  cited.classList.add("cited");
  return cited;
}

function show(page, before) {
  const reader = $("reader");
  $("about").textContent = page.about;
  $("title").replaceChildren(html("span", {}, page.title));
  // The very nodes, so that what was unfolded or typed is still there.
  $("content").replaceChildren(before?.content ?? html("div", {}, page.content));
  if (!reader.open) reader[wide.matches ? "show" : "showModal"]();
  reader.scrollTop = before?.top ?? 0;
  (before?.link?.isConnected ? before.link : $("title")).focus({ preventScroll: true });
  const point = !before && pointOfInterest(page);
  const box = point && point.getBoundingClientRect();
  if (box && box.bottom > innerHeight) reader.scrollTop = box.top - innerHeight / 3;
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
    const href = CSS.escape(hrefTo(page.card?.key ?? key));
    document.querySelector(`:is(#timeline, #lists) [href="${href}"]`)?.setAttribute("aria-current", true);
    show(page, left.get(step));
  } else if (reader.open) {
    reader.close();
    (openedFrom?.isConnected ? openedFrom : $("query")).focus();
  }
}

function followLink({ target }) {
  const link = target.closest("a");
  openedFrom = link ?? openedFrom;
  // The address stays the same, but the filter may have changed.
  if (link?.hash === location.hash) show(pageAt(addressedKey()));
}

function startReader() {
  $("close").onclick = closeReader;
  $("reader").oncancel = closeReader;
  fill(document.querySelector("main"), { click: followLink });
  wide.onchange = () => {
    $("reader").close(); // It opens beside the timeline where there is room, and over it where there is none.
    route();
  };
  addEventListener("hashchange", route);
  route();
}
