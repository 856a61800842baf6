// A session in the reader: one conversation, under an outline of its turns.

const MOST_UNFOLDED = 100_000; // Characters. The turns of a longer conversation are drawn as they are opened.
const FEW_FILES = 4;
const COMMANDS = ["Ran", "Tried", "Failed"];

const turnBadges = (card) => [card.turn.remark, ...card.badges].filter(Boolean).map((text) => [" ", badge(text)]);
const turnTime = (card) =>
  html("time", {}, card.item.days.length > 1 ? `${dayAndMonth(card.day)} ${card.time}` : card.time);

// Those that the filter seeks come first.
function editedFiles({ turn: { edited } }) {
  const inOrder = edited.toSorted((a, b) => countIn(b, filter.query) - countIn(a, filter.query));
  return edited.length > 0 && aside(`Edited ${someOf(inOrder, FEW_FILES, ", ")}`);
}

function outline(session) {
  const rows = session.cards.map((card) => {
    const isMatch = filter.query.length > 0 && matchesAll(card, filter.query);
    const request = html("a", { href: hrefTo(card.key) }, headline(card.title));
    const badges = html("span", {}, isMatch && badge("Match"), turnBadges(card));
    return html("li", {}, turnTime(card), request, badges, editedFiles(card));
  });
  return html("nav", { id: "outline", "aria-label": "Outline" }, heading("Outline"), withMarks(html("ol", {}, rows)));
}

function toolWork(blocks) {
  const count = (...labels) => blocks.filter((block) => labels.includes(block.label)).length;
  const [commands, failures, reports] = [count(...COMMANDS), count("Failed", "Failed tool"), count("Subagent")];
  const about = dotted(
    commands && counted(commands, "command"), failures && counted(failures, "failure"),
    reports && counted(reports, "subagent report"), count("Tool calls") && "files");
  const last = blocks.at(-1);
  const lines = { "data-first": blocks[0].line, "data-last": last.line + last.text.split("\n").length - 1 };
  return fold({ class: "tools", ...lines }, quiet(about ? `Tools: ${about}` : "Tools"), () => blocks.map(drawBlock));
}

function turnBody(card) {
  const runs = [];
  for (const block of card.blocks) {
    if (block.folded && runs.at(-1)?.[0].folded) runs.at(-1).push(block);
    else runs.push([block]);
  }
  const body = html("div", { class: "body" }, runs.map((run) => (run[0].folded ? toolWork(run) : drawBlock(run[0]))));
  const edited = editedFiles(card);
  // A turn is corrected or forgotten whole, and a checkpoint by its passages.
  if (card.role !== "session") offerRemedies(card, body);
  const commands = card.role === "session" &&
    fold({ class: "actions" }, quiet("Correct or forget this turn"), () => remedies(card, card.parts[0], true));
  return [staleNote(card.stale), edited && withMarks(edited), body, linkGraph(card), commands];
}

function drawTurn(card, isOpen) {
  const head = [turnTime(card), html("span", {}, headline(card.title)), turnBadges(card)];
  return fold({ class: "turn", "data-turn": card.key }, head, () => turnBody(card), isOpen);
}

// Opens the turn, and the tools' work that holds the line.
function revealTurn(card, line) {
  const turn = unfold($("content").querySelector(`[data-turn="${CSS.escape(card.key)}"]`));
  for (const tools of turn.querySelectorAll(".tools")) {
    if (line >= Number(tools.dataset.first) && line <= Number(tools.dataset.last)) unfold(tools);
  }
  return turn;
}

function sessionPage(session) {
  const said = session.cards.flatMap((card) => card.blocks).filter((block) => !block.folded);
  const isShort = session.cards.length === 1 || said.reduce((sum, { text }) => sum + text.length, 0) <= MOST_UNFOLDED;
  const turns = session.cards.map((card) => drawTurn(card, isShort));
  const unfoldAll = () => turns.forEach(unfold);
  const { resume } = session;
  const resuming = resume && [shellWords("cd", place.project), " && ", shellWords(...resume.split(" "))];
  return {
    about: dotted(KINDS[session.role], shortDate(session.day), session.time, turnCount(session)),
    title: session.title,
    content: [
      aside(dotted(session.host, session.host_id || fileName(session.cards[0].file))),
      resuming && [heading("Resume it"), command("resume", resuming)],
      session.cards.length > 1 && outline(session),
      !isShort && html("button", { type: "button", click: unfoldAll }, "Open every turn"),
      turns,
    ],
  };
}
