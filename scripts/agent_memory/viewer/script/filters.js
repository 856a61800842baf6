// The filter's words, day, kind and tags, which all combine.

const FEW_TAGS = 7;
const MANY_TAGS = 200;

const filter = { query: [], kind: "", day: "", tags: new Set() };
let tagsShown = FEW_TAGS;

function drawChips(group, chips) {
  const focused = group.contains(document.activeElement) && document.activeElement.value;
  group.replaceChildren(...chips);
  if (focused) (chips.find((each) => each.value === focused) ?? $("query")).focus();
}

const chip = (text, count, pressed, attributes) =>
  html("button", { type: "button", value: text, "aria-pressed": pressed, ...attributes },
    text, html("small", {}, number(count)));

function drawTags(perTag) {
  const popular = [...perTag].sort((a, b) => b[1] - a[1]).slice(0, tagsShown).map(([tag]) => tag);
  const chips = [...new Set([...filter.tags, ...popular])].map((tag) =>
    chip(`#${tag}`, perTag.get(tag) ?? 0, filter.tags.has(tag), { class: "tag", click: () => toggleTag(tag) }));
  const few = tagsShown === FEW_TAGS;
  function click() {
    tagsShown = few ? MANY_TAGS : FEW_TAGS;
    drawTags(perTag);
  }
  const more = html("button", { type: "button", value: "more", click }, few ? "More tags" : "Fewer tags");
  drawChips($("tags"), perTag.size > FEW_TAGS ? [...chips, more] : chips);
}

function toggleTag(tag) {
  if (!filter.tags.delete(tag)) filter.tags.add(tag);
  applyFilters();
}

function toggle(name, choice) {
  filter[name] = filter[name] === choice ? "" : choice;
  applyFilters();
}

function clearFilters() {
  Object.assign(filter, { kind: "", day: "", tags: new Set() });
  $("query").value = "";
  applyFilters();
}

const EDITED = "Edited it"; // Of the sessions that have a path, those that changed the file.
const hasEdited = (item) => item.cards.some((card) => editedMatch(card, filter.query));
const kindsOf = (item) => [KINDS[item.role], ...item.badges, ...(hasEdited(item) ? [EDITED] : [])];
const presentKinds = tally(items.flatMap(kindsOf));
const kindsInUse = [...new Set([...Object.values(KINDS), "Global", "Stale", "Corrected"])]
  .filter((kind) => presentKinds.has(kind));

function applyFilters() {
  filter.query = parseQuery($("query").value);
  const isTyping = filter.query.length > 0;
  const tags = [...filter.tags];
  const found = items.filter((item) => tags.every((tag) => item.tags.includes(tag)) && holdsAll(item, filter.query));
  const ofKind = (item) => !filter.kind || kindsOf(item).includes(filter.kind);
  const ofDay = (item) => !filter.day || item.days.includes(filter.day);
  drawWork();
  drawTimeline(found.filter((item) => ofKind(item) && ofDay(item)));

  // The calendar and the kinds each ignore their own choice, so that they show what another would give.
  perDay = tally(found.filter(ofKind).flatMap((item) => item.days));
  const perKind = tally(found.filter(ofDay).flatMap(kindsOf));
  document.body.classList.toggle("typing", isTyping);
  drawCalendar();
  const kinds = perKind.has(EDITED) || filter.kind === EDITED ? [EDITED, ...kindsInUse] : kindsInUse;
  drawChips($("kinds"), kinds.map((kind) =>
    chip(kind, perKind.get(kind) ?? 0, kind === filter.kind, { click: () => toggle("kind", kind) })));
  drawTags(tally(matches.flatMap((item) => item.tags)));

  const filtered = isTyping || tags.length || filter.kind || filter.day;
  const count = `${filtered ? `${number(matches.length)} of ` : ""}${counted(items.length, "item")}`;
  $("count").textContent = dotted(count, filter.day && shortDate(filter.day));
  $("clear").hidden = !filtered;
}

// A page is reloaded after each command. The browser may allow no storage, and then the filter starts empty.
function keepFiltersOverReload() {
  try {
    const storage = sessionStorage;
    const kept = JSON.parse(storage.getItem("filter"));
    storage.removeItem("filter");
    addEventListener("pagehide", () =>
      storage.setItem("filter", JSON.stringify([$("query").value, filter.kind, filter.day, [...filter.tags]])));
    if (!kept || performance.getEntriesByType("navigation")[0].type !== "reload") return;
    const [typed, kind, day, tags] = kept;
    $("query").value = typed;
    Object.assign(filter, { kind, day, tags: new Set(tags) });
  } catch (error) {
    if (error.name !== "SecurityError") throw error;
  }
}

function startFilters() {
  keepFiltersOverReload();
  fill($("query"), {
    input: () => {
      applyFilters();
      scrollTo(0, 0);
    },
    keydown: (event) => {
      if (event.isComposing || !["ArrowDown", "Enter"].includes(event.key)) return;
      event.preventDefault();
      $("timeline").querySelector(".row")?.focus();
    },
  });
  $("clear").onclick = () => {
    clearFilters();
    $("timeline").querySelector(".row").focus();
  };
  applyFilters();
  requestAnimationFrame(() => setTimeout(readAhead));
}
