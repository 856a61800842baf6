// Citations in summaries and injected blocks, as links.

const CITED = /:\d+|\b[\da-f]{8,12}\b(?![\w.-]*:\d)/g;
const LONGEST_FILE = 500;

// The address of a place, if the page has it. A summary is a page of its own.
function addressOf(file, line) {
  if (byFile.has(file)) return hrefTo(`${file}:${line}`);
  const period = /^summaries\/.*\/([\dW-]+)\.md$/.exec(file)?.[1];
  return Object.hasOwn(view.summaries, period) && hrefTo(period);
}

// The FILE:LINE whose colon is there. A file's name may hold spaces and brackets, so each is tried as its start.
function placeAt(text, colon) {
  const from = Math.max(0, colon - LONGEST_FILE);
  const line = parseInt(text.slice(colon + 1));
  for (const { index } of text.slice(from, colon).matchAll(/^|(?<=[\s([`])/g)) {
    const file = text.slice(from + index, colon);
    if (addressOf(file, line)) return { start: from + index, file, line };
  }
}

function sourceLink(file, line) {
  const href = addressOf(file, line);
  return href && html("a", { class: "source", href, title: `${fileName(file)}:${line}` }, "source");
}

// A summary's line ends with its source, in brackets.
function withSource(text) {
  const place = /:\d+\)$/.test(text) && placeAt(text, text.lastIndexOf(":"));
  return place ? [inline(text.slice(0, place.start - " (".length)), sourceLink(place.file, place.line)] : inline(text);
}

function citationAt(text, { 0: cited, index }) {
  if (cited[0] === ":") {
    const place = placeAt(text, index);
    return place && { start: place.start, href: addressOf(place.file, place.line) };
  }
  const [key] = byKey.has(cited) ? [cited] : idsStarting(cited);
  return key && { start: index, href: hrefTo(key) };
}

// The very text, with each place and id that the page has as a link.
function withCitations(text) {
  const pieces = [];
  let done = 0;
  for (const match of text.matchAll(CITED)) {
    const { start, href } = citationAt(text, match) ?? {};
    if (!href || start < done) continue;
    const end = match.index + match[0].length;
    pieces.push(text.slice(done, start), html("a", { href }, text.slice(start, end)));
    done = end;
  }
  return [...pieces, text.slice(done)];
}
