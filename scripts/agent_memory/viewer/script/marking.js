// Showing where a filter matched.

const BEFORE_MATCH = 24; // Characters of an excerpt. A phone shows few.

// For each character of the folded text, where it starts and ends in the text itself.
function foldedWithPlaces(text) {
  let whole = "";
  const places = [];
  for (const { 0: cluster, index } of text.matchAll(/\P{M}\p{M}*/gu)) {
    const end = index + cluster.length;
    const piece = plain(cluster) + (/^[a-z][A-Z]$/.test(text.slice(index, end + 1)) ? HUMP : "");
    whole += piece;
    while (places.length < whole.length) places.push([index, end]);
  }
  return [whole, places];
}

// In order, and merged where they touch.
function matchesIn(text, patterns) {
  if (!patternsIn(text, patterns)) return [];
  const [whole, places] = foldedWithPlaces(text);
  const found = patterns.flatMap((pattern) => [...whole.matchAll(pattern)]);
  const merged = [];
  for (const { 0: match, index } of found.sort((a, b) => a.index - b.index)) {
    const [start, end] = [places[index][0], places[index + match.length - 1][1]];
    const last = merged.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else merged.push({ start, end });
  }
  return merged;
}

function patternsIn(text, patterns) {
  const whole = patterns.length ? folded(text) : "";
  return patterns.filter((pattern) => occurs(pattern, whole)).length;
}

function marked(text, patterns) {
  const pieces = [];
  let done = 0;
  for (const { start, end } of matchesIn(text, patterns)) {
    pieces.push(text.slice(done, start), html("mark", {}, text.slice(start, end)));
    done = end;
  }
  return [...pieces, text.slice(done)];
}

function markWithin(root, patterns) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) if (patternsIn(walker.currentNode.data, patterns)) nodes.push(walker.currentNode);
  for (const node of nodes) node.replaceWith(fill(new DocumentFragment(), {}, marked(node.data, patterns)));
}

// The first of those that match the most patterns, if any matches.
function bestMatch(candidates, patterns, textOfOne = (text) => text) {
  let [best, most] = [undefined, 0];
  for (const candidate of patterns.length ? candidates : []) {
    const count = patternsIn(textOfOne(candidate), patterns);
    if (count > most) [best, most] = [candidate, count];
    if (most === patterns.length) break;
  }
  return best;
}

function fromMatch(line, patterns) {
  const start = (matchesIn(line, patterns)[0]?.start ?? 0) - BEFORE_MATCH;
  return start > 0 ? `…${line.slice(start).replace(/^\S{0,12} /, "").toWellFormed()}` : line;
}
