// What a typed filter seeks. Each thing sought has the cards that hold it, and the words or the pattern to mark.

const SHORTEST_ROOT = 5; // From this length, a shared start or a near miss is likely the same word, as in `search`.
const SLICE = 8; // Milliseconds of reading between frames.
const UNSPACED_RUN = new RegExp(`${UNSPACED}+`, "gv");
const PATH_OR_IDENTIFIER = /[\p{L}\p{N}](?:[/\\]|[._]+[\p{L}\p{N}])|\p{Ll}{2}\p{Lu}|\d[:-]\d/u;

// Work in flight is searched as a card is, since a hand-edited one is in no log yet.
const searchable = [...cards, ...view.work];

// Each word as it was written, with its terms and its cards.
const vocabulary = new Map();
let cardsRead = 0;

function textToSearch(card) {
  if (!card.blocks) return [card.objective, ...Object.values(card.sections)];
  const name = card.role === "note" ? card.file.replace(/^.*\/|\.\w+$/g, "") : ""; // A person chose it.
  return card.turn ? [card.text] : [card.text, card.title, name, ...card.tags];
}

function readCards(until) {
  for (; cardsRead < searchable.length && performance.now() < until; cardsRead++) {
    const card = searchable[cardsRead];
    card.searched = textToSearch(card).join("\n").normalize("NFKC");
    for (const word of card.searched.match(WORD) ?? []) {
      let known = vocabulary.get(word);
      if (!known) vocabulary.set(word, (known = { word, plain: folded(word), terms: termsOf(word), cards: [] }));
      if (known.cards.at(-1) !== card) known.cards.push(card);
    }
  }
}

// So that neither loading nor the first key waits for it.
function readAhead() {
  readCards(performance.now() + SLICE);
  if (cardsRead < searchable.length) setTimeout(readAhead);
}

function seekWords(isWanted) {
  const sought = { words: new Set(), cards: new Set() };
  for (const known of vocabulary.values()) {
    if (!isWanted(known)) continue;
    sought.words.add(known.word);
    for (const card of known.cards) sought.cards.add(card);
  }
  return sought;
}

function seekPattern(source) {
  const pattern = new RegExp(source, "giv");
  const holders = searchable.filter((card) => card.searched.search(pattern) >= 0);
  return { pattern, words: new Set(), cards: new Set(holders) };
}

// What `search` takes for the same word beside its stem: a root, a status code's class, a particle put on or taken off.
function variantsOf(term) {
  const roots = [...term].map((_, size) => term.slice(0, size)).slice(SHORTEST_ROOT);
  if (/^[45]xx$/.test(term)) return Array.from({ length: 32 }, (_, n) => String(100 * term[0] + n));
  if (/^\d/.test(term)) return [term.replace(/^([45])[0-3]\d$/, "$1xx")];
  if (!/^[\u05d0-\u06d3]{3}/.test(term)) return /^[\p{L}\p{M}]+$/u.test(term) ? roots : [];
  const before = language.before.flatMap((start) => [start + term, term.replace(new RegExp(`^${start}(?=...)`), "")]);
  const after = language.after.flatMap((end) => [term + end, term.replace(new RegExp(`(?<=...)${end}$`), "")]);
  return [...roots, ...before, ...after];
}

// With a letter dropped, two swapped, or a vowel or a doubled letter put in.
const respellingsOf = (term) => [...term.slice(1)].flatMap((_, n) => {
  const [head, tail] = [term.slice(0, n + 1), term.slice(n + 1)];
  const inserted = [..."aeiou", head.at(-1)].map((letter) => head + letter + tail);
  return [head + tail.slice(1), head + tail.slice(1, 2) + tail[0] + tail.slice(2), ...inserted];
});

// Any form of the word. One that no card has may not be typed to its end, or be mistyped.
function seekWord(word) {
  const typed = folded(word).replace(/['’]s?$/, "");
  const [term = typed] = termsOf(word).slice(/^\d/.test(word) ? -1 : 0); // Of 500ms, the figure.
  const forms = new Set([term, ...variantsOf(term)]);
  const isRoot = term.length >= SHORTEST_ROOT && !/^\d/.test(term);
  const hasForm = ({ terms }) => terms.some((other) => forms.has(other) || (isRoot && other.startsWith(term)));
  const begins = ({ plain, terms }) => [plain, ...terms].some((other) => other.startsWith(typed));
  const isRespelt = ({ terms }) => terms.some((other) => respellings.has(other));
  const respellings = new Set(isRoot && /^[a-z]{1,64}$/.test(term) ? respellingsOf(term) : []);
  for (const isWanted of [hasForm, begins]) {
    const sought = seekWords(isWanted);
    if (sought.cards.size) return sought;
  }
  return seekWords(isRespelt);
}

const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

// Whole, where it stands so anywhere, and an identifier in any of its spellings. Else it may not be typed to its end.
function seekName(typed) {
  const name = typed.replace(/(?<=\.\w+)(?::\d+)+$/, ""); // Without a line's number.
  const pieces = /[/\\.]/.test(name) ? [name] : name.split(/(?<=[^_])_(?=[^_])|(?<=[a-z0-9])(?=[A-Z])/);
  const [first, ...rest] = pieces.flatMap((piece, n) => [...(n ? ["_?"] : []), ...[...piece].map(escaped)]);
  // Looking behind only after the first character lets the engine skip ahead to it.
  const start = `${first}${/[\p{L}\p{N}]/u.test(first) ? "(?<![A-Za-z0-9].)" : ""}${rest.join("")}`;
  const [whole] = /[/\\:-]/.test(name) ? [] : termsOf(name);
  const forms = seekWords(({ terms }) => terms.includes(whole));
  const exact = seekPattern(`${start}(?![A-Za-z0-9_])`);
  const found = exact.cards.size + forms.cards.size ? exact : seekPattern(start);
  return { ...found, words: forms.words, cards: new Set([...found.cards, ...forms.cards]), isName: true };
}

// Without spaces, a word is unknown. So each character must be found with one of its neighbours.
function seekUnspaced(run) {
  const characters = [...run];
  const pairs = characters.slice(1).map((character, n) => characters[n] + character);
  return characters.map((alone, n) => seekPattern(pairs.slice(Math.max(0, n - 1), n + 1).join("|") || alone));
}

function seekText(token) {
  const parted = [...token].map((character) => (character > "\u0e00" && STOP_WORDS.has(character) ? " " : character));
  const runs = (parted.join("").trim() ? parted.join("") : token).match(UNSPACED_RUN) ?? [];
  const words = token.match(WORD) ?? [];
  if (!runs.length && !words.length) return [seekPattern(escaped(token))];
  const name = token.replace(/^(?:[("'`“‘[]|\.\/)+|(?:['’]s)?[)"'`”’\].:?!(]*$/g, "");
  if (PATH_OR_IDENTIFIER.test(name)) return [seekName(name)];
  const telling = words.filter((word) => termsOf(word).length);
  return [...runs.flatMap(seekUnspaced), ...(telling.length ? telling : words).map(seekWord)];
}

// A tag, day, file or id counts only when the token looks like one: most files are named after the agent.
function cardsNamed(token) {
  if (/^#./.test(token)) return cards.filter((card) => card.tags.some((tag) => folded(`#${tag}`).startsWith(token)));
  if (/^\d{4}-\d\d(?:-\d*)?$/.test(token)) return cards.filter((card) => card.day.startsWith(token));
  if (/\w[./]\w/.test(token)) return cards.filter((card) => card.file.toLowerCase().includes(token));
  if (token.length < SHORTEST_ID) return [];
  const named = sessions.filter(({ key, host_id = "" }) => key.startsWith(token) || folded(host_id).startsWith(token));
  const passages = /^[\da-f]+$/.test(token) ? idsStarting(token).map((id) => byId.get(id).card) : [];
  return [...named.flatMap((session) => session.cards), ...passages];
}

function seekToken(token) {
  const all = /^#./.test(token) ? [seekPattern(escaped(token))] : seekText(token);
  for (const card of cardsNamed(folded(token))) for (const sought of all) sought.cards.add(card);
  return all;
}

let lastTokens = new Map(); // Typing changes one token at a time.

function parseQuery(typed) {
  const asLogged = typed.replaceAll(`${place.project}/`, ""); // A log names a file from the project's top.
  const tokens = asLogged.normalize("NFKC").split(/[\s,;、。]+/).filter(Boolean);
  if (tokens.length) readCards(Infinity);
  const isTelling = (token) => !token.match(WORD) || !isAscii(token.replace(WORD, "")) ||
    token.match(WORD).some((word) => termsOf(word).length);
  const used = tokens.some(isTelling) ? tokens.filter(isTelling) : tokens;
  lastTokens = new Map(used.map((token) => [token, lastTokens.get(token) ?? seekToken(token)]));
  return [...lastTokens.values()].flat();
}

const holdsAll = (item, query) => query.every((sought) => item.cards.some((card) => sought.cards.has(card)));
