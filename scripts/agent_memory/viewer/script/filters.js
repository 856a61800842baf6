// The filter's words, day, kind and tags, which all combine.

const FEW_TAGS = 7;
const MANY_TAGS = 200;

const filter = { query: parseQuery(""), kind: "", day: "", tags: new Set() };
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

const kindsOf = (card) => [KINDS[card.role], ...card.badges];
const presentKinds = tally(cards.flatMap(kindsOf));
const kindsInUse = [...new Set([...Object.values(KINDS), "Global", "Stale"])].filter((kind) => presentKinds.has(kind));

function applyFilters() {
  filter.query = parseQuery($("query").value);
  const isTyping = filter.query.patterns.length > 0;
  const tags = [...filter.tags];
  const found = cards.filter((card) => tags.every((tag) => card.tags.includes(tag)) && filter.query.test(card));
  const ofKind = (card) => !filter.kind || kindsOf(card).includes(filter.kind);
  const ofDay = (card) => !filter.day || card.day === filter.day;
  drawTimeline(found.filter((card) => ofKind(card) && ofDay(card)));

  // The calendar and the kinds each ignore their own choice, so that they show what another would give.
  perDay = tally(found.filter(ofKind).map((card) => card.day));
  const perKind = tally(found.filter(ofDay).flatMap(kindsOf));
  document.body.classList.toggle("typing", isTyping);
  drawCalendar();
  drawChips($("kinds"), kindsInUse.map((kind) =>
    chip(kind, perKind.get(kind) ?? 0, kind === filter.kind, { click: () => toggle("kind", kind) })));
  drawTags(tally(matches.flatMap((card) => card.tags)));

  const filtered = isTyping || tags.length || filter.kind || filter.day;
  const count = `${filtered ? `${number(matches.length)} of ` : ""}${counted(cards.length, "item")}`;
  $("count").textContent = dotted(count, filter.day && shortDate(filter.day));
  $("clear").hidden = !filtered;
}

function startFilters() {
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
}
