// Work in flight, and the items that are open.

const FEW_LINES = 4; // Of a section, so that a long one hides none of the others.

function workSection(text) {
  const lines = text.split("\n");
  if (lines.length <= FEW_LINES + 1 || filter.query.length) return prose(text);
  const rest = lines.slice(FEW_LINES);
  const more = fold({}, quiet(counted(rest.length, "more line")), () => prose(rest.join("\n")));
  return [prose(lines.slice(0, FEW_LINES).join("\n")), more];
}

function workPanel(work, isOpen) {
  const sections = Object.entries(work.sections).map(([title, text]) =>
    [html("dt", {}, title), html("dd", {}, workSection(text))]);
  const hasItems = "Next Action" in work.sections || "Blockers" in work.sections;
  const links = [
    byKey.has(work.session) && html("a", { href: hrefTo(work.session) }, "Read the session"),
    hasItems && LISTS.has("/open") && html("a", { href: "#/open" }, "Close an item"),
  ];
  return html("details", { class: "panel work", ...(isOpen ? { open: "" } : {}) },
    html("summary", {}, html("span", { class: "label" }, work.unfinished ? "Current work" : "Latest work"),
      quiet(` · ${dotted(work.updated, work.branch)}`),
      html("h2", {}, headline(work.objective || "No objective was set"))),
    html("dl", {}, sections), html("p", { class: "chips" }, links));
}

// Only the latest is above the timeline, and folded on a phone, however much is in flight.
// While the filter has words, it stays only if it has them.
function drawWork() {
  const [work] = view.work;
  const isShown = work && matchesAll(work, filter.query);
  $("work").replaceChildren(...(isShown ? [withMarks(workPanel(work, !isPhone()))] : []));
}

function openItems() {
  const rows = view.open.items.map(({ text, day, file, line }) => [
    html("p", {}, inline(text)),
    aside(shortDate(day), sourceLink(file, line) || ` · ${fileName(file)}`),
    change("close", commandLine("pending", ["--done", "--", text])),
  ]);
  const older = [aside("Older ones are left out:"), command("list more", commandLine("pending", ["--top", "1000"]))];
  return [aside("Each command closes the item above it."), listOf(rows), view.open.has_more && older];
}
