// The timeline, drawn a batch of rows at a time.

const BATCH = 60;
const PREVIEW_WIDTH = 200;
const MARKUP = /^\s*(?:#+|[-*>]|```\w*|[|:\s-]{3,}$)(?: |$)|`|(?<!\w)\*\*|\*\*(?!\w)/gm;

let matches = []; // The cards that pass the filter.
let drawn = 0; // How many of them are in the timeline.

const flattened = (text) => text.replace(MARKUP, "").replace(/\s+/g, " ").trim();

// The line that matches the filter best, unless the title shows as much; else how the card begins.
function preview(card, patterns) {
  const line = bestMatch([card.title, ...(patterns.length ? card.text.split("\n") : [])], patterns);
  if (line && line !== card.title) return fromMatch(flattened(line), patterns);
  const [text, title] = [card.text.slice(0, 3 * PREVIEW_WIDTH), card.title].map(flattened);
  return text.startsWith(title) ? text.slice(title.length).trim() : text;
}

function row(card) {
  const { patterns } = filter.query;
  const text = preview(card, patterns).slice(0, PREVIEW_WIDTH);
  return html("a", { class: "row", href: hrefTo(card.key), tabindex: -1, "data-role": card.role },
    quiet(card.time), html("span", { class: "title" }, marked(card.title, patterns)),
    html("span", { class: "kind" }, card.badges.map(badge), KINDS[card.role]),
    text && html("span", { class: "preview quiet" }, marked(text, patterns)));
}

const summaryLink = (period, text) =>
  /^## /m.test(view.summaries[period] ?? "") && html("a", { href: `#${period}`, tabindex: -1 }, text);

function drawMore() {
  const timeline = $("timeline");
  for (const card of matches.slice(drawn, drawn + BATCH)) {
    const above = matches[drawn++ - 1]?.day;
    if (card.day !== above) {
      const monday = mondayOf(card.day);
      if (!above || monday !== mondayOf(above)) {
        const week = quiet(`Week of ${shortDate(monday)}`);
        timeline.append(html("div", { class: "week" }, week, summaryLink(weekOf(monday), "Week’s summary")));
      }
      const head = [html("h3", {}, longDate(card.day)), summaryLink(card.day, "Day’s summary")];
      timeline.append(html("div", { class: "day" }, html("div", { class: "day-head" }, head)));
    }
    timeline.lastChild.append(row(card));
  }
  $("more").hidden = drawn === matches.length;
}

function drawTimeline(passing) {
  [matches, drawn] = [passing, 0];
  $("timeline").replaceChildren();
  $("no-match").hidden = matches.length > 0;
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
