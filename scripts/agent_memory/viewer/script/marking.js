// Showing where a filter matched.

const BEFORE_MATCH = 24; // Characters of an excerpt. A phone shows few.

// For each thing sought, its matches in the text.
function matchesOfEach(text, query) {
  const words = query.some((sought) => sought.words.size) ? [...text.matchAll(WORD)] : [];
  const asKnown = (word) => (isAscii(word) ? word : word.normalize("NFKC"));
  return query.map((sought) => [
    ...words.filter(([word]) => sought.words.has(asKnown(word))),
    ...(sought.pattern ? text.matchAll(sought.pattern) : []),
  ]);
}

const countIn = (text, query) => matchesOfEach(text, query).filter((found) => found.length).length;

// In order, and merged where they touch.
function matchesIn(text, query) {
  const merged = [];
  for (const { 0: match, index } of matchesOfEach(text, query).flat().sort((a, b) => a.index - b.index)) {
    const last = merged.at(-1);
    if (last && index <= last.end) last.end = Math.max(last.end, index + match.length);
    else merged.push({ start: index, end: index + match.length });
  }
  return merged;
}

function marked(text, query) {
  const pieces = [];
  let done = 0;
  for (const { start, end } of matchesIn(text, query)) {
    pieces.push(text.slice(done, start), html("mark", {}, text.slice(start, end)));
    done = end;
  }
  return [...pieces, text.slice(done)];
}

function withMarks(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (filter.query.length && walker.nextNode()) nodes.push(walker.currentNode);
  for (const node of nodes) {
    const pieces = marked(node.data, filter.query);
    if (pieces.length > 1) node.replaceWith(fill(new DocumentFragment(), {}, pieces));
  }
  return root;
}

// The first of those with the highest count, if any counts. None can have more than `most`.
function firstBest(candidates, countOf, most) {
  let [best, highest] = [undefined, 0];
  for (const candidate of most ? candidates : []) {
    const count = countOf(candidate);
    if (count > highest) [best, highest] = [candidate, count];
    if (highest === most) break;
  }
  return best;
}

const heldBy = (card, query) => query.filter((sought) => sought.cards.has(card));
const matchesAll = (card, query) => heldBy(card, query).length === query.length;

function editedMatch(card, query) {
  const names = card.turn ? heldBy(card, query).filter((sought) => sought.isName) : [];
  return names.length > 0 && card.turn.edited.find((path) => countIn(path, names));
}

// Where an item matches best: { card, edited } for a turn that changed a file that is sought, else { card, line }.
function bestMatch(item, query) {
  const countOf = (card) => 2 * heldBy(card, query).length + Boolean(editedMatch(card, query));
  const card = firstBest(item.cards, countOf, query.length && 2 * query.length + 1);
  if (!card) return {};
  const edited = editedMatch(card, query);
  if (edited) return { card, edited };
  const inOrder = card.blocks.toSorted((a, b) => Boolean(a.folded) - Boolean(b.folded));
  const lines = inOrder.flatMap((block) => numbered(block.text, block.line));
  const held = heldBy(card, query);
  return { card, line: firstBest(lines, (line) => countIn(line.text, held), held.length) };
}

function fromMatch(line, query) {
  const start = (matchesIn(line, query)[0]?.start ?? 0) - BEFORE_MATCH;
  // A corrected sentence keeps its marker.
  const corrected = line.lastIndexOf("[superseded by ", start + BEFORE_MATCH);
  if (corrected >= 0) return line.slice(corrected);
  return start > 0 ? `…${line.slice(start).replace(/^\S{0,12} /, "").toWellFormed()}` : line;
}
