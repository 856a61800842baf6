// Building blocks. Stored text reaches the page only as text nodes and attribute values: its policy refuses innerHTML.

const $ = (id) => document.getElementById(id);

function fill(node, attributes, children = []) {
  for (const [name, given] of Object.entries(attributes)) {
    if (typeof given === "function") node.addEventListener(name, given);
    else node.setAttribute(name, given);
  }
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const quiet = (...texts) => html("span", { class: "quiet" }, texts);
const aside = (...texts) => html("p", { class: "quiet" }, texts);
const heading = (text) => html("h3", { class: "label" }, text);
const badge = (text) => html("span", { class: "badge" }, text);
const code = (text) => html("code", {}, text);
const dotted = (...texts) => texts.filter(Boolean).join(" · ");
const number = new Intl.NumberFormat("en").format;
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const someOf = (texts, most, between) =>
  texts.slice(0, most).join(between) + (texts.length > most ? ` and ${texts.length - most} more` : "");
const listOf = (rows) => html("ul", { class: "list" }, rows.map((row) => html("li", {}, row)));

// What is folded away is drawn only when it is first opened.
function fold(attributes, summary, draw, isOpen) {
  const node = html("details", attributes, html("summary", { click: () => node.draw() }, summary));
  node.draw = () => node.children.length === 1 && node.append(html("div", {}, draw()));
  return isOpen ? unfold(node) : node;
}

function unfold(node) {
  node.draw();
  node.open = true;
  return node;
}

function tally(values) {
  const counts = new Map();
  for (const each of values) counts.set(each, (counts.get(each) ?? 0) + 1);
  return counts;
}

function addTo(lists, key, item) {
  if (!lists.has(key)) lists.set(key, []);
  lists.get(key).push(item);
}

// A long group is one Tab stop, and the arrow keys move within it.
function makeTabStop(group, node) {
  group.querySelector('[tabindex="0"]')?.setAttribute("tabindex", -1);
  node?.setAttribute("tabindex", 0);
}
