// The timeline, drawn a batch of rows at a time.

const BATCH = 60;
const PREVIEW_WIDTH = 200;
const MARKUP = /^\s*(?:#+|[-*>]|```\w*|[|:\s-]{3,}$)(?: |$)|`|(?<!\w)\*\*|\*\*(?!\w)/gm;

let matches = []; // The items that pass the filter.
let drawn = 0; // How many of them are in the timeline.

const flattened = (text) =>
  text.replace(MARKUP, "").replace(/^\[ \]/gm, "☐").replace(/^\[x\]/gim, "☑").replace(/\s+/g, " ").trim();

// A session's last reply, or how any other item begins.
function gist(item) {
  if (item.cards[0].turn) {
    const blocks = item.cards.flatMap((card) => card.blocks);
    const reply = blocks.findLast((block) => block.label === "Assistant") ?? blocks.at(-1);
    return dotted(turnCount(item), flattened(reply.text.slice(0, 3 * PREVIEW_WIDTH)));
  }
  const [text, title] = [item.text.slice(0, 3 * PREVIEW_WIDTH), item.title].map(flattened);
  return text.startsWith(title) ? text.slice(title.length).trim() : text;
}

// What matches the filter best, unless the title shows as much.
function preview(item, query) {
  const { card, edited, line } = bestMatch(item, query);
  if (edited) return `Edited ${edited}, asked: ${flattened(requestBehind(card))}`;
  if (!line || countIn(line.text, query) <= countIn(item.title, query)) return gist(item);
  const { label, folded: isOfTools } = card.blocks.findLast((block) => block.line <= line.at);
  return (isOfTools ? `${label}: ` : "") + fromMatch(flattened(line.text), query);
}

function row(item) {
  const draw = (text) => headline(text, (words) => marked(words, filter.query));
  const text = preview(item, filter.query).slice(0, PREVIEW_WIDTH);
  const { time } = item.cards.find((card) => card.day === dayOf(item));
  return html("a", { class: "row", href: hrefTo(item.key), tabindex: -1, "data-role": item.role },
    quiet(time), html("span", { class: "title" }, draw(item.title)),
    html("span", { class: "kind" }, item.badges.map(badge), KINDS[item.role]),
    text && html("span", { class: "preview quiet" }, draw(text)));
}

const dayOf = (item) => filter.day || item.day; // A session is found on any of its days.
const summaryLink = (period, text) =>
  /^## /m.test(view.summaries[period] ?? "") && html("a", { href: `#${period}`, tabindex: -1 }, text);

function drawMore() {
  const timeline = $("timeline");
  for (const item of matches.slice(drawn, drawn + BATCH)) {
    const [day, above] = [dayOf(item), drawn > 0 && dayOf(matches[drawn - 1])];
    drawn++;
    if (day !== above) {
      const monday = mondayOf(day);
      if (!above || monday !== mondayOf(above)) {
        const week = quiet(`Week of ${shortDate(monday)}`);
        timeline.append(html("div", { class: "week" }, week, summaryLink(weekOf(monday), "Week’s summary")));
      }
      const head = [html("h3", {}, longDate(day)), summaryLink(day, "Day’s summary")];
      timeline.append(html("div", { class: "day" }, html("div", { class: "day-head" }, head)));
    }
    timeline.lastChild.append(row(item));
  }
  $("more").hidden = drawn === matches.length;
}

function drawTimeline(passing) {
  [matches, drawn] = [passing, 0];
  $("timeline").replaceChildren();
  $("no-match").hidden = matches.length > 0 || $("work").querySelector("mark") !== null;
  drawMore();
  makeTabStop($("timeline"), $("timeline").querySelector(".row"));
}

function moveInTimeline(event) {
  const stride = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1, PageDown: 10, PageUp: -10, Home: -Infinity }[event.key];
  if (!stride || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  const stops = $("timeline").getElementsByTagName("a");
  const next = Math.max(0, [...stops].indexOf(event.target) + stride);
  if (next >= stops.length) drawMore();
  stops[Math.min(next, stops.length - 1)].focus();
}

function startTimeline() {
  const keepPlace = ({ target }) => target.closest("a") && makeTabStop($("timeline"), target.closest("a"));
  fill($("timeline"), { keydown: moveInTimeline, focusin: keepPlace, click: keepPlace }); // Safari focuses no link.
  $("more").onclick = drawMore;
  const nearEnd = (seen) => seen.at(-1).isIntersecting && drawMore();
  new IntersectionObserver(nearEnd, { rootMargin: "800px" }).observe($("more"));
}
