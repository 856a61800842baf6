// Filling the page in, and the keys that work anywhere.

function pressAnywhere(event) {
  if (event.key === "Escape") {
    event.preventDefault();
    if (event.target.closest(".fields")) $("title").focus({ preventScroll: true }); // It only leaves the field.
    else if ($("reader").open) closeReader();
    else if (!$("clear").hidden) {
      clearFilters();
      $("query").focus();
    }
  } else if (event.key === "/" && !event.target.matches("input, textarea")) {
    event.preventDefault();
    if (!wide.matches) closeReader();
    $("query").focus();
  }
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
}

function startEmpty() {
  drawWork();
  $("query").hidden = true;
  $("empty").hidden = false;
  if (view.work.length || view.hidden.length) $("empty").firstElementChild.textContent = "Nothing else is remembered";
  $("empty").append(command("save a note", commandLine("note", ["I prefer short answers"])), writeAgain());
}

const whose = dotted(place.project.split(/[/\\]/).at(-1), view.agent !== "main" && view.agent);
document.title = `Memory of ${whose}`;
$("whose").textContent = `of ${whose}`;
$("made").textContent = `A snapshot from ${dateAndTime(view.made)}`;
$("warning").textContent = place.warning && `Warning: ${place.warning}`;
$("theme").onclick = switchTheme;
$("lists").append(...[...LISTS].map(([key, { title, count }]) =>
  html("a", { href: hrefTo(key) }, title, html("small", {}, count))));
if (cards.length) {
  $("browser").hidden = false;
  $("again").append(writeAgain());
  startTimeline();
  startCalendar();
  startFilters();
} else startEmpty();
addEventListener("keydown", pressAnywhere);
startReader();
