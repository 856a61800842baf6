// What `view` gathered, and the ways to look it up.

const view = JSON.parse($("data").textContent);
const { cards, place } = view;
const today = view.made.slice(0, 10);

const KINDS = {
  entry: "Entry", log: "Daily log", curated: "MEMORY.md", note: "Note", session: "Session", workflow: "Outcomes",
  archive: "Checkpoints", "daily-summary": "Kept summary", "weekly-summary": "Kept summary",
};

const CORRECTED = /\[superseded by (?<by>\w+)\] (?<old>.*?(?:[.!?](?=\s|$)|[。！？]|$))/m;
const SHORTEST_ID = 6;

const byId = new Map();
const byKey = new Map();
const byFile = new Map();
const turnsOf = new Map();
for (const card of cards) {
  const [{ id }] = card.parts;
  card.key = byKey.has(id) ? `${id}@${card.file}` : id; // A sync client's copy of an entry has its id too.
  card.text = card.blocks.map((block) => block.text).join("\n");
  card.badges = [card.is_global && "Global", card.stale.length && "Stale", CORRECTED.test(card.text) && "Corrected"]
    .filter(Boolean);
  if (card.turn) addTo(turnsOf, card.turn.session, card);
  else Object.assign(card, { item: card, cards: [card], days: [card.day] });
  byKey.set(card.key, card);
  addTo(byFile, card.file, card);
  for (const part of card.parts) if (!byId.has(part.id)) byId.set(part.id, { card, part });
}

const inTimeOrder = (a, b) => (a.day + a.time > b.day + b.time) - (a.day + a.time < b.day + b.time);

function sessionOf([key, turns]) {
  turns.sort(inTimeOrder);
  const isTurn = (card) => card.role === "session";
  const { role, title } = turns.find((card) => card.turn.has_subject) ?? turns.find(isTurn) ?? turns[0];
  const all = (field) => [...new Set(turns.flatMap((card) => card[field]))];
  const session = { ...view.sessions[key], key, role, title, cards: turns, day: turns[0].day, time: turns[0].time };
  Object.assign(session, { item: session, tags: [], days: all("day"), badges: all("badges") });
  for (const card of turns) card.item = session;
  byKey.set(key, session);
  return session;
}

const sessions = [...turnsOf].map(sessionOf);
// The timeline has a session once, where it began, and any other card by itself. Newest first.
const items = [...cards.filter((card) => !card.turn), ...sessions].sort((a, b) => inTimeOrder(b, a));

function turnCount(session) {
  const count = session.cards.filter((card) => card.role === "session").length;
  return count > 0 && counted(count, "turn");
}

// Why a turn did what it did: its request, or for a go-ahead the last one before it that had a subject.
function requestBehind(card) {
  const soFar = card.item.cards.slice(0, card.item.cards.indexOf(card) + 1);
  return (soFar.findLast((each) => each.turn.has_subject) ?? card).title;
}

const idsStarting = (start) => [...byId.keys()].filter((id) => id.startsWith(start));
const hrefTo = (key) => `#${encodeURIComponent(key)}`;
const fileName = (file) => file.replace("../", "");

function cardAt(file, line) {
  const inOrder = (byFile.get(file) ?? []).toSorted((a, b) => a.line - b.line);
  return inOrder.findLast((card) => card.line <= line) ?? inOrder[0];
}

// An address is a card's or session's key, a passage's id or FILE:LINE. The last two name a line as well.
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
