// The commands that the page offers, for a POSIX shell. Every word goes through `quoted`.

// A control character could steer the terminal that it is pasted into.
const pastable = (text) => text.replace(/(?!\n)\p{Cc}/gu, " ");
const quoted = (word) => (/^[\w@%+:,./-]+$/.test(word) ? word : `'${pastable(word).replaceAll("'", "'\\''")}'`);
// A span for each word keeps a line from breaking at the dashes of a flag.
const shellWords = (...words) => words.map((word, n) => [n > 0 && " ", html("span", {}, quoted(word))]);
const inFolder = () => [shellWords("cd", place.folder), " && "];

function commandLine(name, words, { agent = view.agent, input = "", needsFolder = !place.workspace } = {}) {
  // As %b, a tab survives the paste.
  const lines = input.replaceAll("\\", "\\\\").replaceAll("\t", "\\t").split("\n");
  const store = place.workspace ? ["--workspace", place.workspace] : [];
  return [
    needsFolder && inFolder(),
    input && [shellWords("printf", "%b\\n", ...lines), " | "],
    shellWords(place.program, name, ...store, "--agent-id", agent, ...words),
  ];
}

function command(name, words, whenCopied = () => {}) {
  const line = html("pre", { copy: whenCopied }, words);
  const button = html("button", { type: "button", "aria-label": `Copy the command to ${name}`, click: copy }, "Copy");
  async function copy() {
    whenCopied();
    try {
      await navigator.clipboard.writeText(line.textContent);
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(line);
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 1500);
  }
  return html("div", { class: "command", "data-command": name }, line, button);
}

// From the same folder, since stale marks compare notes with the files there.
const writeAgain = () =>
  command("write this page again", commandLine("view", place.again, { needsFolder: true }));

// A command that outdates the page. Once it is copied, the one that writes the page again stands below it.
function change(name, words) {
  const next = html("div", {});
  function offerNext() {
    if (!next.hasChildNodes()) next.append(aside("Then write this page again, and reload it:"), writeAgain());
  }
  return html("div", {}, command(name, words, offerNext), next);
}

const globalFlag = (item) => (item.is_global ? ["--global"] : []);
// Only its author can forget a shared entry, and a correction must reach everyone who saw it.
const agentFor = (card) => card.author || view.agent;

function correctingLine(card, part, text, result = "") {
  const replacing = [...globalFlag(card), "--supersedes", part.id, "--"];
  if (part.is_fact) return commandLine("remember", [...replacing, card.title, text]);
  const flags = card.shared ? ["--shared"] : [];
  if (card.priority !== "P1") flags.push("--priority", card.priority);
  const words = [...flags, ...replacing, text, ...(result ? ["-"] : [])];
  return commandLine("after-task", words, { agent: agentFor(card), input: result });
}

function textField(label, text) {
  const rows = Math.min(12, text.split("\n").length + Math.ceil(text.length / 160));
  return html("textarea", { rows, "aria-label": label, placeholder: label }, text);
}

const drafts = new Map(); // What was typed into each set of fields, so that leaving them loses nothing.

// The fields, and below them what `offer` makes of their texts.
function form(key, fields, offer) {
  const offered = html("div", {});
  function input() {
    const isChanged = fields.some((field) => field.value !== field.defaultValue);
    if (isChanged || drafts.has(key)) drafts.set(key, fields.map((field) => field.value));
    offered.replaceChildren(offer(fields.map((field) => field.value.trimEnd()), isChanged));
  }
  drafts.get(key)?.forEach((text, n) => (fields[n].value = text));
  input();
  return html("div", { class: "fields", input }, fields, offered);
}

// They start from the old text, so that what still holds is kept. A turn is replaced whole, as an entry is.
function correctionFields(card, part) {
  if (card.role !== "entry" && !(card.turn && card.role === "session")) return [textField("Text", textOf(card, part))];
  const text = card.turn ? (card.blocks.findLast((block) => block.label === "Assistant")?.text ?? "") : card.text;
  return [html("input", { value: card.title, "aria-label": "Title", placeholder: "Title" }), textField("Text", text)];
}

function correction(card, part) {
  if (card.is_cut) return aside("This entry is too long to correct here: edit its file.");
  const fields = correctionFields(card, part);
  const offer = ([text, result = ""], isChanged) => (isChanged && text.trim()
    ? change("correct", correctingLine(card, part, text, result))
    : aside("Change the text, and the command appears here."));
  const losesMasked = part.is_fact && /\[(?:private|redacted)\]/.test(fields[0].value);
  const caution = losesMasked && aside("The command would also replace what is masked. To keep that, edit the file.");
  return [caution, form(part.id, fields, offer)];
}

function whatPurgingDoes(card, part) {
  if (card.role !== "note") return [code("--purge"), " erases it and its copies for good."];
  const yours = `delete line ${part.line} of ${fileName(card.file)} yourself`;
  return [code("--purge"), ` erases only its copies, and never edits a note of your own: to erase it, ${yours}.`];
}

// Under a whole card, the fields are folded: they would say it all again.
function remedies(card, part, isFolded) {
  const forgetting = commandLine("forget", [...globalFlag(card), part.id], { agent: agentFor(card) });
  return html("div", { class: "remedies" },
    fold({}, heading("Correct it"), () => correction(card, part), !isFolded || drafts.has(part.id)),
    heading("Forget it"), change("forget", forgetting),
    aside(`This hides ${card.role === "session" ? "its whole turn" : "it"}, and `, code("--undo"), " brings it back. ",
      whatPurgingDoes(card, part)));
}
