// What a typed filter matches: words in any order, whatever their case, accents or ending.

const STOP_WORDS = new Set(view.stopWords);
const HUMP = "\u200b"; // Goes before an inner capital, so that "total" starts a word of invoiceTotal.
const PLAIN_LETTERS = { ø: "o", đ: "d", ł: "l", æ: "ae", œ: "oe", ı: "i", ð: "d", ß: "ss" };
const ACCENTS = /[\u0300-\u036f\u0591-\u05c7\u064b-\u065f]/g; // With the vowel points of Hebrew and Arabic.
// Arabic and Hebrew join particles to a word, so it may start after any of their letters.
const LETTER = "[a-zа-яα-ω]";
const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}ー\\p{sc=Hangul}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}";
const WORD = new RegExp(`([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}])+(?:\\+\\+|#)?`, "gu");
const RUSSIAN_ENDING = /(?<=[а-я]{4})(?:[ая]ми|[ое]го|[ое]му|[ое][вм]|[ая][мх]|[аяие]ть|[аеиоуыьюя]{1,2})$/;
const SHORTEST_BASE = 3;

function plain(text) {
  const lower = text.toLowerCase();
  if (!/[^\0-\x7f\u200b]/.test(lower)) return lower;
  const bare = lower.normalize("NFKD").replace(ACCENTS, "").normalize("NFC");
  return bare.replace(/[øđłæœıðß]/g, (letter) => PLAIN_LETTERS[letter]);
}
const folded = (text) => plain(text.replace(/[a-z](?=[A-Z])/g, `$&${HUMP}`));
const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

// What an English word may be without its ending. Wrong guesses, such as "stag" for "staging", are seldom words.
function basesOf(word) {
  const bare = word.replace(/(?:ing|ed|ions?)$/, "");
  const guesses = [
    word.replace(/ie[sd]$/, "y"), word.replace(/(?<=[sxzho])es$/, ""), word.replace(/(?<!s)s$/, ""),
    word.replace(/ments?$/, ""), ...(bare === word ? [] : [bare, `${bare}e`, bare.replace(/(.)\1$/, "$1")]),
  ];
  return [word, ...guesses.filter((base) => base.length >= SHORTEST_BASE && !STOP_WORDS.has(base))];
}

function formsOf(base) {
  const stems = [base.replace(/e$/, ""), base + base.at(-1), base.replace(/y$/, "i")];
  const inflected = stems.flatMap((stem) => [`${stem}ed`, `${stem}ing`, `${stem}ion`, `${stem}ions`]);
  return [base, `${base}s`, `${base.replace(/y$/, "i")}es`, `${base}ment`, `${base}ments`, ...inflected];
}

// A word that starts as typed, or another form of it.
function spacedPattern(word) {
  const [first, ...rest] = [...word.replace(RUSSIAN_ENDING, "")].map(escaped);
  const isEnglish = /^[a-z]+$/.test(word) && word.length >= SHORTEST_BASE;
  const forms = new Set(isEnglish ? basesOf(word).flatMap(formsOf).filter((form) => !form.startsWith(word)) : []);
  const asTyped = rest.map((letter) => `${HUMP}?${letter}`).join("");
  const others = [...forms].map((form) => `|${form.slice(1)}(?!${LETTER})`).join("");
  // Looking behind only after the first letter lets the engine skip ahead to that letter.
  return new RegExp(`${first}(?<!${/\d/.test(first) ? "\\d" : LETTER}${first})(?:${asTyped}${others})${LETTER}*`, "g");
}

// Without spaces, a word is unknown. So each character must be found with one of its neighbours.
function unspacedPatterns(run) {
  const characters = [...run];
  const pairs = characters.slice(1).map((character, n) => characters[n] + character);
  return characters.map((alone, n) => new RegExp(pairs.slice(Math.max(0, n - 1), n + 1).join("|") || alone, "g"));
}

function patternsOf(token) {
  const parted = token.replace(/\p{sc=Han}/gu, (character) => (STOP_WORDS.has(character) ? " " : character));
  const words = [...(parted.trim() ? parted : token).matchAll(WORD)];
  if (!words.length) return [new RegExp(escaped(token), "g")];
  return words.flatMap(([word, unspaced]) => (unspaced ? unspacedPatterns(word) : [spacedPattern(word)]));
}

// A file, id or day counts only when the token looks like one: most files are named after the agent.
function nameTest(token) {
  if (/^\d{4}-\d\d/.test(token)) return (card) => card.day.startsWith(token);
  if (/\w[./]\w/.test(token)) return (card) => card.file.toLowerCase().includes(token);
  if (/^[\da-f]{6,}$/.test(token)) return (card) => card.parts.some((part) => part.id.startsWith(token));
  return () => false;
}

function wordsOf(card) {
  const name = card.role === "note" ? card.file.replace(/^.*\/|\.\w+$/g, "") : ""; // A person chose it.
  return (card.words ??= folded([card.text, card.title, name, ...card.tags].join("\n")));
}

const occurs = (pattern, text) => text.search(pattern) >= 0;

function termOf(token) {
  if (/^#./.test(token)) {
    const test = (card) => card.tags.some((tag) => plain(`#${tag}`).startsWith(token));
    return { patterns: [new RegExp(escaped(token), "g")], test: (card) => test(card) || wordsOf(card).includes(token) };
  }
  const isNamed = nameTest(token);
  const patterns = /^\d[\d:.-]+\d$/.test(token) ? [spacedPattern(token)] : patternsOf(token);
  return { patterns, test: (card) => isNamed(card) || patterns.every((pattern) => occurs(pattern, wordsOf(card))) };
}

function parseQuery(typed) {
  const tokens = plain(typed).split(/[\s,;、。]+/).filter(Boolean);
  const telling = tokens.filter((token) => !STOP_WORDS.has(token));
  const terms = (telling.length ? telling : tokens).map(termOf);
  return { patterns: terms.flatMap((term) => term.patterns), test: (card) => terms.every((term) => term.test(card)) };
}
