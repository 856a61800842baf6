"use strict";
// Stored text reaches the page only as text nodes and attribute values. The page's policy refuses innerHTML.

const $ = (id) => document.getElementById(id);
const view = JSON.parse($("data").textContent);
const { cards } = view;
const today = view.made.slice(0, 10);

const KINDS = {
  entry: "Entry", log: "Daily log", curated: "MEMORY.md", note: "Note", session: "Session", workflow: "Outcomes",
  archive: "Earlier work", "daily-summary": "Kept summary", "weekly-summary": "Kept summary",
};
const BATCH = 60; // Rows drawn at a time.
const FEW_TAGS = 7;
const MANY_TAGS = 200;
const MOST_NODES = 12;

const filter = { kind: "", day: "", tags: new Set() };
let matches = []; // The cards that pass the filter.
let drawn = 0; // How many of them are in the timeline.
let perDay = new Map();
let tagsShown = FEW_TAGS;
let calendarDay = today; // The one day that Tab stops at.
let calendarEnd = today;

// Building blocks

function fill(node, attributes, children) {
  for (const [name, given] of Object.entries(attributes)) {
    if (typeof given === "function") node.addEventListener(name, given);
    else node.setAttribute(name, given);
  }
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const quiet = (text) => html("span", { class: "quiet" }, text);
const heading = (text) => html("h3", { class: "label" }, text);
const dotted = (...texts) => texts.filter(Boolean).join(" · ");
const number = new Intl.NumberFormat("en").format;
const items = (count) => `${number(count)} item${count === 1 ? "" : "s"}`;

function tally(values) {
  const counts = new Map();
  for (const each of values) counts.set(each, (counts.get(each) ?? 0) + 1);
  return counts;
}

// Days are YYYY-MM-DD, already local. Reckoning in UTC keeps the browser's zone out of it.

const DAY = 864e5;
const shift = (day, days) => new Date(Date.parse(day) + days * DAY).toISOString().slice(0, 10);
const mondayOf = (day) => shift(day, -((new Date(day).getUTCDay() + 6) % 7));

function weekOf(day) {
  const thursday = shift(mondayOf(day), 3);
  const year = thursday.slice(0, 4);
  const week = Math.floor((Date.parse(thursday) - Date.parse(`${year}-01-01`)) / DAY / 7) + 1;
  return `${year}-W${String(week).padStart(2, "0")}`;
}

function dateFormat(options) {
  const format = new Intl.DateTimeFormat("en-GB", { timeZone: "UTC", ...options });
  return (day) => format.format(new Date(day));
}
const longDate = dateFormat({ weekday: "long", day: "numeric", month: "long" });
const shortDate = dateFormat({ day: "numeric", month: "short", year: "numeric" });
const monthName = dateFormat({ month: "short" });

// Look-ups

const byId = new Map();
const byFile = new Map();
const linksOf = new Map(cards.map((card) => [card, []]));
for (const card of cards) {
  card.id = card.parts[0].id;
  const texts = card.parts.map((part) => `${part.label} ${part.text} ${part.id}`);
  const tags = card.tags.map((tag) => `#${tag}`);
  card.words = [card.title, card.file, card.day, ...tags, ...texts].join(" ").toLowerCase();
  for (const part of card.parts) byId.set(part.id, card);
  if (!byFile.has(card.file)) byFile.set(card.file, []);
  byFile.get(card.file).push(card);
}
for (const [source, target, reason, manual] of view.links) {
  const [from, to] = [byId.get(source), byId.get(target)];
  if (from === to) continue;
  linksOf.get(from).push({ card: to, reason, manual, outgoing: true });
  linksOf.get(to).push({ card: from, reason, manual, outgoing: false });
}
const hrefOf = (card) => `#${encodeURIComponent(card.id)}`;

// The little of Markdown that notes use. Links and images stay as they were typed.

function inline(text) {
  return text.split(/(`[^`\n]{1,300}`|\*\*[^*\n]{1,300}\*\*)/).map((piece, n) => {
    if (n % 2 === 0) return piece;
    return piece[0] === "`" ? html("code", {}, piece.slice(1, -1)) : html("strong", {}, piece.slice(2, -2));
  });
}

function prose(text, spans = inline) {
  const box = html("div", { class: "prose" });
  let fence = "";
  let block = null; // The paragraph or code that the next line continues.
  for (const line of text.split("\n")) {
    const marks = /^\s*(`{3,}|~{3,})[^`]*$/.exec(line)?.[1];
    const title = /^#{1,6}\s+(.*)/.exec(line);
    const item = /^(?:[-*+]|(\d{1,2}[.)]))\s+(.*)/.exec(line);
    if (marks && marks.startsWith(fence)) {
      fence = fence ? "" : marks;
      block = fence ? box.appendChild(html("pre", {})) : null;
    } else if (fence) block.append(`${line}\n`);
    else if (!line.trim()) block = null;
    else if (title) {
      box.append(html("h4", {}, spans(title[1])));
      block = null;
    } else if (item) {
      block = box.appendChild(html("p", { class: "item", "data-marker": item[1] ?? "•" }, spans(item[2])));
    } else if (block) fill(block, {}, ["\n", spans(line)]);
    else block = box.appendChild(html("p", {}, spans(line)));
  }
  return box;
}

function withSource(line) {
  const [, text, file, at] = /^(.*) \(([^()\s]{1,300}):(\d+)\)$/.exec(line) ?? [];
  const inFile = byFile.get(file) ?? [];
  const card = inFile.find((each) => each.parts.some((part) => part.line === Number(at))) ?? inFile[0];
  return card ? [...inline(text), html("a", { href: hrefOf(card), title: `${file}:${at}` }, "source")] : inline(line);
}

// Commands, for a POSIX shell

const quoted = (word) => (/^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
// A span for each word keeps a line from breaking at the dashes of a flag.
const commandLine = (name, agent, ...words) =>
  [view.program, name, "--workspace", view.workspace, "--agent-id", agent, ...words]
    .flatMap((word, n) => [n ? " " : "", html("span", {}, quoted(word))]);

function command(name, words) {
  const line = html("pre", {}, words);
  const button = html("button", { type: "button", "aria-label": `Copy the command to ${name}`, click: copy }, "Copy");
  async function copy() {
    try {
      await navigator.clipboard.writeText(line.textContent);
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(line);
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 1500);
  }
  return html("div", { class: "command", "data-command": name }, line, button);
}

function remedies(card, part) {
  // Only its author can forget a shared entry, and a correction must reach everyone who saw it.
  const agent = card.author || view.agent;
  const flags = card.shared ? ["--shared"] : [];
  if (card.priority !== "P1") flags.push("--priority", card.priority);
  const correct = command("correct", []);
  const field = html("input", { placeholder: "What is true instead?", "aria-label": "What is true instead?", input });
  function input() {
    const text = field.value.replace(/\p{Cc}/gu, " ").trim(); // A control character could steer the terminal.
    const words = commandLine("after-task", agent, ...flags, "--supersedes", part.id, "--", text);
    correct.firstChild.replaceChildren(...words);
    correct.lastChild.disabled = !text;
  }
  input();
  const place = card.role === "entry" ? "" : ` To change the file itself, edit line ${part.line}.`;
  return [
    heading("Correct it"), field, correct,
    heading("Forget it"), command("forget", commandLine("forget", agent, part.id)),
    html("p", { class: "quiet" }, `Add --undo to bring it back, or --purge to erase it for good.${place}`),
  ];
}

// The reader

function linkGraph(card) {
  const links = [...linksOf.get(card)].sort((a, b) => b.manual - a.manual);
  if (!links.length) return [];
  const near = [...new Set(links.map((link) => link.card))].slice(0, MOST_NODES);
  const places = new Map([[card, [0, 0]]]);
  near.forEach((other, n) => {
    const angle = Math.PI * (1.12 + (2 * n) / near.length);
    places.set(other, [170 * Math.cos(angle), 64 * Math.sin(angle)]);
  });
  const edges = [...places].flatMap(([from, [x1, y1]]) =>
    linksOf.get(from).filter((link) => link.outgoing && places.has(link.card)).map((link) => {
      const [x2, y2] = places.get(link.card);
      const kind = from !== card && link.card !== card ? "aside" : link.manual ? "manual" : "";
      return svg("line", { x1, y1, x2, y2, class: kind });
    }));
  const nodes = near.map((other, n) => {
    const [x, y] = places.get(other);
    return svg("a", { href: hrefOf(other), tabindex: -1, "data-role": other.role }, svg("title", {}, other.title),
      svg("circle", { cx: x, cy: y, r: 13 }), svg("text", { x, y }, String(n + 1)));
  });
  // The list says all that the picture does, for the keyboard and for screen readers.
  const rows = near.map((other) => {
    const { outgoing, reason } = links.find((link) => link.card === other);
    const why = quiet(`${shortDate(other.day)} ${outgoing ? "→" : "←"} ${reason}`);
    return html("li", {}, html("a", { href: hrefOf(other) }, other.title), why);
  });
  return [
    heading(links.length > MOST_NODES ? `Links: ${near.length} of ${number(links.length)}` : "Links"),
    svg("svg", { class: "graph", viewBox: "-200 -82 400 164", "aria-hidden": true },
      edges, svg("circle", { class: "self", r: 12 }), nodes),
    html("ol", { class: "links" }, rows),
  ];
}

function passages(card) {
  return card.parts.flatMap((part, n) => {
    const details = html("details", {}, html("summary", {}, "Correct or forget"));
    details.addEventListener("toggle", () => details.append(...remedies(card, part)), { once: true });
    const isNew = part.label && part.label !== (card.parts[n - 1]?.label ?? card.title);
    return [isNew && heading(part.label), html("div", { class: "part" }, prose(part.text), details)];
  });
}

function cardContent(card) {
  const [first] = card.parts;
  const sharing = card.author ? `shared by ${card.author}` : card.shared && "shared";
  const chosen = (tag) => {
    closeReader();
    clearFilters();
    toggleTag(tag);
    $("tags").querySelector("button").focus();
  };
  const single = card.parts.length === 1;
  const facts = dotted(card.file.replace("../", ""), card.priority !== "P1" && card.priority, sharing);
  return [
    html("p", { class: "quiet" }, facts),
    html("div", { class: "chips" },
      card.tags.map((tag) => html("button", { type: "button", class: "tag", click: () => chosen(tag) }, `#${tag}`))),
    ...(single ? [first.text !== card.title && prose(first.text)] : passages(card)),
    ...linkGraph(card),
    ...(single ? remedies(card, first) : []),
  ];
}

const wide = matchMedia("(min-width: 70rem)");

function openReader(about, title, content) {
  const reader = $("reader");
  $("about").textContent = about;
  $("title").textContent = title;
  $("content").replaceChildren(...content.filter(Boolean));
  if (!reader.open) reader[wide.matches ? "show" : "showModal"]();
  reader.scrollTop = 0;
  $("title").focus({ preventScroll: true });
}

function closeReader() {
  if (location.hash) history.pushState(null, "", "#");
  route();
}

// The address names what is open, so Back works and an entry can be bookmarked.
function route() {
  const key = new URLSearchParams(`key=${location.hash.slice(1)}`).get("key"); // Unlike decodeURI, it never throws.
  const card = byId.get(key);
  for (const row of document.querySelectorAll("[aria-current]")) row.removeAttribute("aria-current");
  if (card) {
    $("timeline").querySelector(`.row[href="${CSS.escape(hrefOf(card))}"]`)?.setAttribute("aria-current", true);
    openReader(dotted(KINDS[card.role], shortDate(card.day), card.time), card.title, cardContent(card));
  } else if (Object.hasOwn(view.summaries, key)) {
    const [title, ...lines] = view.summaries[key].split("\n");
    const text = lines.join("\n").replace(/^> /m, "");
    openReader("Quoted from the sources", title.slice(2), [prose(text, withSource)]);
  } else if ($("reader").open) {
    $("reader").close();
    ($("timeline").querySelector('[tabindex="0"]') ?? $("query")).focus();
  }
}

// The timeline

function preview(card) {
  const texts = card.parts.slice(0, 3).map((part) => part.text.slice(0, 400));
  const text = texts.join(" · ").replace(/^(?:#+|[-*]) |^```.*|`|\*\*/gm, "").replace(/\s+/g, " ");
  return (text.startsWith(card.title) ? text.slice(card.title.length) : text).replace(/^[ ·]+/, "").slice(0, 200);
}

function row(card) {
  const text = preview(card);
  return html("a", { class: "row", href: hrefOf(card), tabindex: -1, "data-role": card.role },
    quiet(card.time), html("span", { class: "title" }, card.title), html("span", { class: "kind" }, KINDS[card.role]),
    text && html("span", { class: "preview quiet" }, text));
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

// The timeline is one Tab stop, however long it is. The arrow keys move within it.
function moveInTimeline(event) {
  const step = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1, PageDown: 10, PageUp: -10, Home: -Infinity }[event.key];
  if (!step || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  const stops = $("timeline").getElementsByTagName("a");
  const next = Math.max(0, [...stops].indexOf(event.target) + step);
  if (next >= stops.length) drawMore();
  stops[Math.min(next, stops.length - 1)].focus();
}

function makeTabStop(group, node) {
  group.querySelector('[tabindex="0"]')?.setAttribute("tabindex", -1);
  node?.setAttribute("tabindex", 0);
}

// The calendar

const cellWidth = () => (innerWidth > 640 ? 15 : 27); // A finger needs more room than a pointer.
const weeksThatFit = () => Math.max(4, Math.min(53, Math.floor($("browser").clientWidth / cellWidth())));
const calendarStart = () => shift(mondayOf(calendarEnd), 7 - 7 * weeksThatFit());
const lastDay = cards[0]?.day > today ? cards[0].day : today;

function drawCalendar() {
  const hadFocus = $("calendar").contains(document.activeElement);
  const start = calendarStart();
  const sunday = shift(mondayOf(calendarEnd), 6);
  const end = sunday < lastDay ? sunday : lastDay;
  if (calendarDay < start || calendarDay > end) calendarDay = end;
  const most = Math.max(4, ...perDay.values());
  const cells = [];
  for (let day = start, n = 0; day <= end; day = shift(day, 1), n++) {
    if (n % 7 === 0) cells.push(html("span", {}, day.slice(8) <= "07" && shift(day, 7) <= end && monthName(day)));
    const count = perDay.get(day) ?? 0;
    const title = `${shortDate(day)}: ${items(count)}`;
    const state = { "aria-pressed": day === filter.day, tabindex: day === calendarDay ? 0 : -1 };
    const cell = html("button", { type: "button", value: day, title, "aria-label": title, ...state });
    cell.style.setProperty("--level", Math.ceil((4 * count) / most));
    cells.push(cell);
  }
  $("calendar").replaceChildren(...cells);
  $("range").textContent = `${shortDate(start)} to ${shortDate(end)}`;
  $("earlier").disabled = start <= cards.at(-1).day;
  $("later").disabled = end === lastDay;
  if (hadFocus) $("calendar").querySelector('[tabindex="0"]').focus();
}

function turnCalendar(pages) {
  const end = shift(calendarEnd, pages * 7 * weeksThatFit());
  calendarEnd = end < lastDay ? end : lastDay;
  drawCalendar();
}

function moveInCalendar(event) {
  const step = { ArrowUp: -1, ArrowDown: 1, ArrowLeft: -7, ArrowRight: 7 }[event.key];
  if (!step || event.altKey) return;
  event.preventDefault();
  const day = shift(event.target.value, step);
  if (day > lastDay) return;
  calendarDay = day;
  const cell = $("calendar").querySelector(`[value="${day}"]`);
  if (cell) cell.focus();
  else turnCalendar(Math.sign(step));
}

// Filtering

function drawChips(group, chips) {
  const focused = group.contains(document.activeElement) && document.activeElement.value;
  group.replaceChildren(...chips);
  if (focused) (chips.find((each) => each.value === focused) ?? $("query")).focus();
}

const chip = (text, count, pressed, attributes) =>
  html("button", { type: "button", value: text, "aria-pressed": pressed, ...attributes },
    text, html("small", {}, number(count)));

function drawTags(perTag) {
  const popular = [...perTag].sort((a, b) => b[1] - a[1]).slice(0, tagsShown).map(([tag]) => tag);
  const chips = [...new Set([...filter.tags, ...popular])].map((tag) =>
    chip(`#${tag}`, perTag.get(tag) ?? 0, filter.tags.has(tag), { class: "tag", click: () => toggleTag(tag) }));
  const few = tagsShown === FEW_TAGS;
  function click() {
    tagsShown = few ? MANY_TAGS : FEW_TAGS;
    drawTags(perTag);
  }
  const more = html("button", { type: "button", value: "more", click }, few ? "More tags" : "Fewer tags");
  drawChips($("tags"), perTag.size > FEW_TAGS ? [...chips, more] : chips);
}

function toggleTag(tag) {
  if (!filter.tags.delete(tag)) filter.tags.add(tag);
  applyFilters();
}

function toggle(name, choice) {
  filter[name] = filter[name] === choice ? "" : choice;
  applyFilters();
}

function clearFilters() {
  Object.assign(filter, { kind: "", day: "", tags: new Set() });
  $("query").value = "";
  applyFilters();
}

const kindsInUse = [...new Set(Object.values(KINDS))].filter((kind) => cards.some((card) => KINDS[card.role] === kind));

function applyFilters() {
  const words = $("query").value.toLowerCase().split(/\s+/).filter(Boolean);
  const tags = [...filter.tags];
  const found = cards.filter(
    (card) => tags.every((tag) => card.tags.includes(tag)) && words.every((word) => card.words.includes(word)));
  const ofKind = (card) => !filter.kind || KINDS[card.role] === filter.kind;
  const ofDay = (card) => !filter.day || card.day === filter.day;
  matches = found.filter((card) => ofKind(card) && ofDay(card));

  // The calendar and the kinds each ignore their own choice, so that they show what another would give.
  perDay = tally(found.filter(ofKind).map((card) => card.day));
  const perKind = tally(found.filter(ofDay).map((card) => KINDS[card.role]));
  document.body.classList.toggle("typing", words.length > 0);
  drawCalendar();
  drawChips($("kinds"), kindsInUse.map((kind) =>
    chip(kind, perKind.get(kind) ?? 0, kind === filter.kind, { click: () => toggle("kind", kind) })));
  drawTags(tally(matches.flatMap((card) => card.tags)));

  const filtered = words.length || tags.length || filter.kind || filter.day;
  const count = `${filtered ? `${number(matches.length)} of ` : ""}${items(cards.length)}`;
  $("count").textContent = dotted(count, filter.day && shortDate(filter.day));
  $("clear").hidden = !filtered;
  $("no-match").hidden = matches.length > 0;
  $("timeline").replaceChildren();
  drawn = 0;
  drawMore();
  makeTabStop($("timeline"), $("timeline").querySelector(".row"));
}

// Starting

function workPanel(work, n) {
  const status = !work.unfinished ? "Latest work" : n ? "Also in flight" : "Current work";
  const sections = Object.entries(work.sections).flatMap(([title, text]) =>
    [html("dt", {}, title), html("dd", {}, prose(text))]);
  return html("details", { class: "panel", ...(n ? {} : { open: "" }) },
    html("summary", {}, html("span", { class: "label" }, status), quiet(` · ${dotted(work.updated, work.branch)}`),
      html("h2", {}, work.objective || "No objective was set")),
    html("dl", {}, sections));
}

function startBrowser() {
  $("browser").hidden = false;
  applyFilters();
  fill($("query"), {
    input: () => {
      applyFilters();
      scrollTo(0, 0);
    },
    keydown: (event) => {
      if (event.isComposing || !["ArrowDown", "Enter"].includes(event.key)) return;
      event.preventDefault();
      $("timeline").querySelector(".row")?.focus();
    },
  }, []);
  const keepPlace = ({ target }) => target.closest("a") && makeTabStop($("timeline"), target.closest("a"));
  fill($("timeline"), { keydown: moveInTimeline, focusin: keepPlace, click: keepPlace }, []); // Safari focuses no link.
  fill($("calendar"), {
    keydown: moveInCalendar,
    focusin: (event) => makeTabStop($("calendar"), event.target),
    click: (event) => event.target.value && toggle("day", (calendarDay = event.target.value)),
  }, []);
  $("earlier").onclick = () => turnCalendar(-1);
  $("later").onclick = () => turnCalendar(1);
  $("more").onclick = drawMore;
  $("clear").onclick = () => {
    clearFilters();
    $("timeline").querySelector(".row").focus();
  };
  $("close").onclick = closeReader;
  $("reader").oncancel = closeReader;
  wide.onchange = () => {
    $("reader").close(); // It opens beside the timeline where there is room, and over it where there is none.
    route();
  };
  const nearEnd = (seen) => seen.at(-1).isIntersecting && drawMore();
  new IntersectionObserver(nearEnd, { rootMargin: "800px" }).observe($("more"));
  new ResizeObserver(() => requestAnimationFrame(drawCalendar)).observe($("top"));
  addEventListener("hashchange", route);
  addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
      event.preventDefault();
      if ($("reader").open) closeReader();
      else if (!$("clear").hidden) {
        clearFilters();
        $("query").focus();
      }
    } else if (event.key === "/" && event.target.tagName !== "INPUT") {
      event.preventDefault();
      if (!wide.matches) closeReader();
      $("query").focus();
    }
  });
  route();
}

document.title = `Memory of ${view.agent}`;
$("agent").textContent = `of ${view.agent}`;
$("made").textContent = `A snapshot from ${shortDate(today)}, ${view.made.slice(11)}. Run view again to renew it.`;
$("work").append(...view.work.map(workPanel));
$("theme").onclick = () => {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
};
if (cards.length) startBrowser();
else {
  $("query").hidden = true;
  $("empty").hidden = false;
  if (view.work.length) $("empty").firstElementChild.textContent = "Nothing else is remembered yet";
  $("empty").append(
    command("save a note", commandLine("note", view.agent, "I prefer short answers")),
    command("write this page again", commandLine("view", view.agent)));
}
