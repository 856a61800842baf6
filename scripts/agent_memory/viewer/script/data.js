// What `view` gathered, and the ways to look it up.

const view = JSON.parse($("data").textContent);
const { cards, place } = view;
const today = view.made.slice(0, 10);

const KINDS = {
  entry: "Entry", log: "Daily log", curated: "MEMORY.md", note: "Note", session: "Session", workflow: "Outcomes",
  archive: "Checkpoints", state: "Work state", "daily-summary": "Kept summary", "weekly-summary": "Kept summary",
};

const byId = new Map();
const byKey = new Map();
const byFile = new Map();
for (const card of cards) {
  const [{ id }] = card.parts;
  card.key = byKey.has(id) ? `${id}@${card.file}` : id; // A sync client's copy of an entry has its id too.
  card.text = card.blocks.map((block) => block.text).join("\n");
  card.badges = [card.is_global && "Global", card.stale.length && "Stale"].filter(Boolean);
  byKey.set(card.key, card);
  addTo(byFile, card.file, card);
  for (const part of card.parts) if (!byId.has(part.id)) byId.set(part.id, { card, part });
}

const hrefTo = (key) => `#${encodeURIComponent(key)}`;
const fileName = (file) => file.replace("../", "");

function cardAt(file, line) {
  const inOrder = (byFile.get(file) ?? []).toSorted((a, b) => a.line - b.line);
  return inOrder.findLast((card) => card.line <= line) ?? inOrder[0];
}

// An address is a card's key, a passage's id or FILE:LINE. The last two name a line as well.
function addressed(key) {
  if (byKey.has(key)) return { card: byKey.get(key) };
  if (byId.has(key)) return { card: byId.get(key).card, line: byId.get(key).part.line };
  const [, file, line] = /^(.*):(\d+)$/s.exec(key) ?? [];
  return { card: cardAt(file, Number(line)), line: Number(line) };
}

function textOf(card, part) {
  if (part.text) return part.text;
  const lines = card.blocks.flatMap((block) =>
    block.text.split("\n").filter((_, n) => block.line + n >= part.line && block.line + n <= part.last));
  return lines.join("\n");
}

const sourceLink = (file, line) =>
  byFile.has(file) &&
  html("a", { class: "source", href: hrefTo(`${file}:${line}`), title: `${fileName(file)}:${line}` }, "source");
