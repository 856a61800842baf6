// Words to search terms, step for step as search/terms.py, whose tables it is given. A test holds the two together.
// Scripts without spaces are left out: their terms are pieces of the text, so query.js looks for those as they are.

const { language } = view;
const STOP_WORDS = new Set(language.stopWords);
const IRREGULAR = new Map(Object.entries(language.irregular));
const ARTICLE = new RegExp(`^${language.article}`);
const AMOUNT = new RegExp(`^${language.amount}$`);
const asRange = ([first, last]) => `${String.fromCodePoint(first)}-${String.fromCodePoint(last)}`;
const UNSPACED = `[${language.unspaced.map(asRange).join("")}]`;
const INVISIBLE = /[\xad\u200d\u0640]/g;
const LETTER = `[[\\p{L}\\p{N}_]--${UNSPACED}]`;
const RUN = `${LETTER}[[\\p{L}\\p{N}\\p{M}_\\xad\\u200d]--${UNSPACED}]*`;
const WORD = new RegExp(`${RUN}(?:[.'’]${RUN})*(?:\\+\\+|#(?!${LETTER}))?`, "gv");
const HUMPS = /[._]+|(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/;
const ACCENTS = /(?![\u0900-\u093b\u093d-\u1aaf])\p{Mn}/gu; // From Devanagari on, a mark makes another word.
const PLAIN_LETTERS = { ß: "ss", ς: "σ", ...language.plainLetters };

const isAscii = (text) => !/[^\0-\x7f]/.test(text);

function folded(word) {
  if (isAscii(word)) return word.toLowerCase();
  const letters = [...word.normalize("NFKC").toLowerCase()].map((letter) => PLAIN_LETTERS[letter] ?? letter);
  return letters.join("").normalize("NFD").replace(ACCENTS, "");
}

function termsOf(typed) {
  const word = isAscii(typed) ? typed : typed.normalize("NFKC").replaceAll("’", "'").replace(INVISIBLE, "");
  const lower = folded(word);
  const isOneCase = word.slice(1) === word.slice(1).toLowerCase() || word === word.toUpperCase();
  if (/^\p{L}+$/u.test(lower) && isOneCase) {
    const isStopWord = STOP_WORDS.has(lower) && !language.names.includes(word);
    return isStopWord || lower.length > language.longest ? [] : [stem(lower)];
  }
  if (lower.includes("'")) return lower.endsWith("n't") ? [] : word.split("'").flatMap(termsOf);
  const whole = lower.replace(/^[._]+|(?<![._])[._]+$/g, "");
  const [, version, majorMinor] = /^v?((\d+\.\d+)(?:\.\d+)*)$/.exec(whole.slice(0, language.longest)) ?? [];
  if (version) return [...new Set([version, majorMinor])];
  const [amount, figure] = AMOUNT.exec(whole) ?? [];
  if (amount) return amount === `${figure}s` ? [figure] : [amount, figure];
  if (/\ds$/.test(word) && /[A-Z]/.test(word) && !/[a-z]./.test(word)) return termsOf(word.slice(0, -1));
  const humps = word.split(HUMPS);
  const pieces = humps.map(folded).filter((piece) => piece && !STOP_WORDS.has(piece)).map(stem);
  const found = humps.length > 1 ? [stem(whole), ...pieces] : pieces;
  return [...new Set(found)].filter((term) => term && term.length <= language.longest);
}

const endingOf = (word, endings, least = 0) =>
  endings.find((ending) => word.endsWith(ending) && word.length - ending.length >= least);

function stem(word) {
  if (isAscii(word)) {
    const regular = IRREGULAR.get(word) ?? word;
    // A longer word is no term even as a stem, and would be slow to take apart.
    return /^[a-z]{3,100}$/.test(regular) && regular !== "news" ? english(regular) : regular;
  }
  const ending = endingOf(word, language.russian, 3) ?? endingOf(word, language.hindi, 2);
  return ending ? word.slice(0, -ending.length) : word.replace(ARTICLE, "");
}

// Porter's second algorithm. `first` and `second` are where its regions R1 and R2 begin.

function regionAfter(word, start) {
  const at = word.slice(start).search(/[aeiouy][^aeiou]/);
  return at < 0 ? word.length : start + at + 2;
}

const endsShort = (word) => /^[aeiouy][^aeiouy]$|[^aeiouy][aeiouy][^aeiouywx]$/.test(word);

function shortened(word, table, first) {
  const ending = endingOf(word, Object.keys(table));
  if (!ending) return;
  return word.length - ending.length >= first ? word.slice(0, -ending.length) + table[ending] : word;
}

function english(inflected) {
  const first = /^(?:gener|commun)/.exec(inflected)?.[0].length ?? regionAfter(inflected, 0);
  let word = withoutInflection(inflected, first).replace(/(?<=.[^aeiouy])y$/, "i");
  if (word.length <= first) return word;
  const isAdverb = /[cdeghkmnrt]li$/.test(word) && word.length - 2 >= first;
  word = shortened(word, language.shorten, first) ?? (isAdverb ? word.slice(0, -2) : word);
  return withoutEnding(shortened(word, language.shortenMore, first) ?? word, first);
}

function withoutInflection(plural, first) {
  let word = plural;
  if (/sses$|..ie[sd]$/.test(word)) word = word.slice(0, -2);
  else if (/ie[sd]$|[aeiouy].*[^su]s$/.test(word)) word = word.slice(0, -1);
  if (word.endsWith("eed")) return word.length - 3 >= first ? word.slice(0, -1) : word;
  const base = word.replace(/(?:ed|ing)$/, "");
  if (base === word || !/[aeiouy]/.test(base)) return word;
  if (/(?:at|bl|iz)$/.test(base) || (base.length <= first && endsShort(base))) return `${base}e`;
  return base.replace(/(?<=..)([bdfgmnprt])\1$/, "$1");
}

function withoutEnding(derived, first) {
  const second = regionAfter(derived, first);
  const ending = endingOf(derived, language.drop) ?? "";
  const base = derived.slice(0, derived.length - ending.length);
  const word = base.length >= second && (ending !== "ion" || /[st]$/.test(base)) ? base : derived;
  const last = word.length - 1;
  const isSilent = word.endsWith("e") && (last >= second || (last >= first && !endsShort(word.slice(0, -1))));
  return isSilent || (word.endsWith("ll") && last >= second) ? word.slice(0, -1) : word;
}
