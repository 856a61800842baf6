// The reader's other pages: summaries, habits, what was injected and what is hidden.

const EVENTS = { prompt: "Prompt", start: "Session start", subagent_start: "Subagent" };
const HABIT_SECTION = "Conventions & Preferences";

function summaryPage(period) {
  const [title, ...lines] = view.summaries[period].split("\n");
  const text = lines.join("\n").replace(/^> /m, "");
  return { about: "Quoted from the sources", title: title.slice("# ".length), content: [prose(text, 1, withSource)] };
}

function habitRow({ kind, text, sessions: count, last, ids, failed, passed }) {
  const rule = kind === "error" ? `If \`${failed}\` fails with "${text}", run \`${passed}\`` : text;
  const offer = ([words]) => words.trim() && change("keep", commandLine("remember", ["--", HABIT_SECTION, words]));
  const source = (id) => byId.has(id) && html("a", { class: "source", href: hrefTo(id) }, "source");
  const seen = `${kind === "error" ? "An error" : "Said"} in ${counted(count, "session")}, last on ${shortDate(last)}`;
  return [aside(seen, ids.map(source)), form(`habit ${text}`, [textField("Rule", rule)], offer)];
}

const habits = () =>
  [aside("Word one as a rule, and its command keeps it as a fact."), listOf(view.habits.map(habitRow))];

function noteLink(id) {
  const { card, part } = byId.get(id);
  const text = card.role === "entry" ? card.title : textOf(card, part).slice(0, 100);
  return html("a", { href: hrefTo(id) }, headline(text));
}

function sentBlock({ at, event, characters, notes, text }) {
  const leftOut = aside("Its text is left out: it quotes what was forgotten, corrected, or is not in this page.");
  const size = quiet(counted(characters, "character"));
  return html("details", {},
    html("summary", {}, dotted(dateAndTime(at), EVENTS[event] ?? "Other"), " ", size),
    text ? html("pre", {}, withCitations(text)) : [leftOut, notes.map((id) => aside(noteLink(id)))]);
}

function injections() {
  const { since, events, recalled, latest } = view.injected;
  const figures = Object.entries(events).map(([event, { events: count, spoke, characters }]) =>
    `| ${EVENTS[event] ?? "Other"} | ${number(spoke)} of ${number(count)} | ${number(characters)} |`);
  const notes = recalled.map(([id, times]) => [quiet(`${times}× `), noteLink(id)]);
  return [
    aside(`What the hooks added to the model’s context since ${dateAndTime(since)}.`),
    prose(["| On | Spoke | Characters |", "|---|--:|--:|", ...figures].join("\n")),
    notes.length > 0 && [heading("Most recalled"), listOf(notes)],
    latest.length > 0 && [heading("Latest blocks, as they were sent"), listOf(latest.map(sentBlock))],
  ];
}

function hiddenItems() {
  const rows = view.hidden.map((item) => [
    html("p", {}, dotted(KINDS[item.role], item.place ? fileName(item.place) : shortDate(item.day)), " ",
      item.is_global && badge("Global")),
    aside(item.is_purged ? `Purged ${item.age}, but still in your own file` : `Forgotten ${item.age}`),
    change("bring it back", commandLine("forget", [...globalFlag(item), item.id, "--undo"])),
  ]);
  return [
    aside("Their words are not in this page. To see how each begins:"),
    view.hidden.some((item) => !item.is_global) && command("list their words", commandLine("forget", [])),
    view.hidden.some((item) => item.is_global) && command("list the global ones", commandLine("forget", ["--global"])),
    listOf(rows),
  ];
}

const spokenCount = Object.values(view.injected.events).reduce((sum, { spoke }) => sum + spoke, 0);
// By address. One is offered only if it has something to show.
const LISTS = new Map(Object.entries({
  "/work": {
    title: "In flight", isOffered: view.work.length > 1, count: number(view.work.length),
    draw: () => view.work.map((work) => workPanel(work, false)),
  },
  "/open": {
    title: "Open items", isOffered: view.open.items.length > 0,
    count: number(view.open.items.length) + (view.open.has_more ? "+" : ""), draw: openItems,
  },
  "/habits": { title: "Habits", isOffered: view.habits.length > 0, count: number(view.habits.length), draw: habits },
  "/injected": { title: "Injected", isOffered: view.injected.since, count: number(spokenCount), draw: injections },
  "/hidden": {
    title: "Hidden", isOffered: view.hidden.length > 0, count: number(view.hidden.length), draw: hiddenItems,
  },
}).filter(([, list]) => list.isOffered));

const listPage = (key) => ({ about: "", title: LISTS.get(key).title, content: LISTS.get(key).draw() });
