// The Markdown that notes use. Links and images stay as typed, and so does whatever may be code.
// A line is { at, text }. Each is drawn with its number, so that it can be pointed at.

const DEEPEST = 12; // Lists and quotes within each other.
const FENCE = /^(\s*)(`{3,}(?=[^`]*$)|~{3,})\s*(.*)/s;
const HEADING = /^(#{1,6})\s+(.*)/s;
const RULE = /^(?:-{3,}|\*{3,}|_{3,})\s*$/;
const QUOTE = /^ {0,3}> ?/;
const ITEM = /^(\s*)([-*+•]|\d{1,3}[.)])(?: {1,3}|\t)(?=\S)/;
const DIFF_HEAD = /^(?:diff --git |@@ |--- \S)/;
const TABLE_RULE = /^(?=.*\|)(?=.*-)[\s|:-]+$/;
// Stars and underscores count only around words, so that 2**10, *args, src/**/test and __init__ keep theirs.
const SPAN = new RegExp([
  /(?<!`)(?<ticks>`{1,3})(?!`)(?<literal>.{1,500}?)(?<!`)\k<ticks>(?!`)/,
  CORRECTED,
  /(?<![\w*/\\)\]])\*\*(?![\s*/])(?<strong>.{1,300}?)(?<![\s*/(])\*\*(?![\w*])/,
  /(?<![^\s(])\*(?=\p{L})(?<stressed>[^*]{1,300})(?<=[\p{L}.!?])\*(?![\w*])/u,
  /(?<![^\s(])_(?=\p{L})(?<underscored>[^_]{1,300})(?<=[\p{L}.!?])_(?![\p{L}\p{N}_]|\.\w)/u,
].map((pattern) => pattern.source).join("|"), "gu");

function inline(text) {
  const pieces = [];
  let done = 0;
  for (const { 0: whole, index, groups } of text.matchAll(SPAN)) {
    pieces.push(text.slice(done, index), spanOf(groups));
    done = index + whole.length;
  }
  return [...pieces, text.slice(done)];
}

function spanOf({ literal, by, old, strong, stressed, underscored }) {
  if (literal) return code(literal);
  if (strong) return html("strong", {}, inline(strong));
  if (stressed ?? underscored) return html("em", {}, stressed ?? underscored);
  const [id] = idsStarting(by);
  const mark = id ? html("a", { class: "badge", href: hrefTo(id) }, "Corrected") : badge("Corrected");
  return [mark, " ", html("del", {}, old)];
}

// One line of text where no link can stand, such as a row: only what was corrected is drawn as such.
function headline(text, draw = (words) => words) {
  const found = CORRECTED.exec(text);
  if (!found) return draw(text);
  const rest = headline(text.slice(found.index + found[0].length), draw);
  return [draw(text.slice(0, found.index)), html("del", {}, draw(found.groups.old)), rest];
}

const isBlank = (line) => !line.text.trim();
const indentOf = (text) => /^\s*/.exec(text)[0].replaceAll("\t", "    ").length;
const outdented = ({ at, text }, width) => ({ at, text: text.replace(new RegExp(`^(?:\t| {0,${width}})`), "") });
const opensBlock = ({ text }) => [FENCE, HEADING, RULE, QUOTE, ITEM, DIFF_HEAD].some((start) => start.test(text));
const drawnLines = (lines, draw) => lines.map((line, n) => [n > 0 && "\n", draw(line)]);

// Where a run of lines ends, not counting blank ones at its end.
function endOfRun(lines, from, goesOn) {
  let end = from + 1;
  while (end < lines.length && goesOn(lines[end], end)) end++;
  while (end > from + 1 && isBlank(lines[end - 1])) end--;
  return end;
}

function verbatim(lines, isDiff = false) {
  const sign = (text) => (isDiff && { "+": "added", "-": "removed" }[text[0]]) || "";
  const draw = ({ at, text }) => html("span", { "data-line": at, class: sign(text) }, text);
  return !lines.every(isBlank) && html("div", { class: "unit" }, html("pre", {}, drawnLines(lines, draw)));
}

// Each reader is given the lines, where to start, and { spans, depth }. It gives [node, where it ended] or nothing.

function readFence(lines, from) {
  const [, indent, marks, rest] = FENCE.exec(lines[from].text) ?? [];
  if (!marks) return;
  const closing = new RegExp(`^\\s*${marks}+\\s*$`);
  let end = from + 1;
  while (end < lines.length && !closing.test(lines[end].text)) end++;
  const inside = lines.slice(from + 1, end).map((line) => (indent ? outdented(line, indent.length) : line));
  if (/\S\s+\S/.test(rest)) inside.unshift({ at: lines[from].at, text: rest }); // It is more than a language's name.
  return [verbatim(inside, rest === "diff" || inside.some(({ text }) => DIFF_HEAD.test(text))), end + 1];
}

// Without a fence, its signs would pass for bullets.
function readDiff(lines, from) {
  const hasHead = DIFF_HEAD.test(lines[from].text);
  const ofDiff = hasHead ? /^(?:[-+ @\\]|diff |index |$)/ : /^[-+ ]/;
  if (!ofDiff.test(lines[from].text) || RULE.test(lines[from].text)) return;
  const run = lines.slice(from, endOfRun(lines, from, ({ text }) => ofDiff.test(text)));
  const hasBothSigns = [..."+-"].every((sign) => run.some(({ text }) => text[0] === sign));
  if (hasHead || hasBothSigns) return [verbatim(run, true), from + run.length];
}

function readIndented(lines, from) {
  const isIndented = (line) => indentOf(line.text) >= 4;
  if (!isIndented(lines[from])) return;
  const end = endOfRun(lines, from, (line) => isBlank(line) || isIndented(line));
  return [verbatim(lines.slice(from, end)), end];
}

function readHeading(lines, from, { spans }) {
  const { at, text } = lines[from];
  if (RULE.test(text)) return [html("hr", {}), from + 1];
  const [, level, words] = HEADING.exec(text) ?? [];
  if (!level) return;
  const tag = `h${Math.min(level.length + 2, 6)}`; // The page and the card have the first two.
  return [html(tag, { class: "unit" }, html("span", { "data-line": at }, spans(words))), from + 1];
}

function readQuote(lines, from, { spans, depth }) {
  if (!QUOTE.test(lines[from].text) || lines[from].text.startsWith(">>>") || depth > DEEPEST) return;
  const end = endOfRun(lines, from, ({ text }) => QUOTE.test(text));
  const inside = lines.slice(from, end).map(({ at, text }) => ({ at, text: text.replace(QUOTE, "") }));
  return [html("blockquote", {}, readBlocks(inside, { spans, depth: depth + 1 })), end];
}

const opensTable = (lines, at) => lines[at].text.includes("|") && TABLE_RULE.test(lines[at + 1]?.text ?? "");

function cellsOf(text) {
  const cells = text.trim().replace(/^\|/, "").match(/(?:`[^`]{1,300}`|\\\||[^|])*(?:\||$)/g).filter(Boolean);
  return cells.map((cell) => cell.replace(/(?<!\\)\|$/, "").replaceAll("\\|", "|").trim());
}

function readTable(lines, from, { spans }) {
  if (!opensTable(lines, from)) return;
  const end = endOfRun(lines, from, ({ text }) => text.includes("|"));
  const [head, rule, ...body] = lines.slice(from, end);
  const sides = cellsOf(rule.text).map((cell) => (!cell.endsWith(":") ? "" : cell[0] === ":" ? "centre" : "right"));
  const drawRow = (tag, { at, text }) =>
    html("tr", { "data-line": at }, cellsOf(text).map((cell, n) => html(tag, { class: sides[n] ?? "" }, spans(cell))));
  const table = html("table", {}, drawRow("th", head), body.map((line) => drawRow("td", line)));
  return [html("div", { class: "unit" }, html("div", { class: "sideways" }, table)), end];
}

function readItem(lines, from, { spans, depth }) {
  const [start, indent, sign] = ITEM.exec(lines[from].text);
  const isUnder = (line) => isBlank(line) || indentOf(line.text) > indentOf(indent);
  const end = endOfRun(lines, from, (line, n) => isUnder(line) || !(isBlank(lines[n - 1]) || opensBlock(line)));
  const [, box, text] = /^(?:\[([ xX])\] )?(.*)/s.exec(lines[from].text.slice(start.length));
  const rest = lines.slice(from + 1, end).map((line) => outdented(line, start.length));
  const marker = box ? (box === " " ? "☐" : "☑") : sign.replace(/[-*]/, "•");
  const inside = readBlocks([{ at: lines[from].at, text }, ...rest], { spans, depth: depth + 1 });
  return [html("li", { "data-marker": marker }, inside), end];
}

function readList(lines, from, context) {
  const items = [];
  let at = from;
  while (context.depth <= DEEPEST && ITEM.test(lines[at]?.text ?? "") && !(items.length && readsAsDiff(lines, at))) {
    const [item, end] = readItem(lines, at, context);
    items.push(item);
    for (at = end; at < lines.length && isBlank(lines[at]); ) at++;
  }
  if (items.length) return [html("ul", {}, items), at];
}
const readsAsDiff = (lines, at) => isBlank(lines[at - 1]) && readDiff(lines, at);

function readParagraph(lines, from, { spans }) {
  const end = endOfRun(lines, from, (line, n) => !(isBlank(line) || opensBlock(line) || opensTable(lines, n)));
  const draw = ({ at, text }) => html("span", { "data-line": at }, spans(text));
  return [html("p", { class: "unit" }, drawnLines(lines.slice(from, end), draw)), end];
}

const READERS = [readFence, readDiff, readIndented, readHeading, readQuote, readTable, readList, readParagraph];

function readBlocks(lines, context) {
  const nodes = [];
  for (let at = 0; at < lines.length; ) {
    let read = isBlank(lines[at]) && [null, at + 1];
    for (const reader of READERS) read ||= reader(lines, at, context);
    nodes.push(read[0]);
    at = read[1];
  }
  return nodes;
}

const numbered = (text, first) => text.split("\n").map((line, n) => ({ at: first + n, text: line }));
const prose = (text, first = 1, spans = inline) =>
  html("div", { class: "prose" }, readBlocks(numbered(text, first), { spans, depth: 0 }));
