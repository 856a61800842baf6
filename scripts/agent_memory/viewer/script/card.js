// One card in the reader.

const CHOICE_WIDTH = 60;
const FEW_REASONS = 2;

const staleNote = (reasons) =>
  reasons.length > 0 && aside(badge("Stale"), ` ${someOf(reasons, FEW_REASONS, "; ")}`);
const lineOf = (node) => Number(node.dataset.line);
// A cited line can be one that is not drawn, such as a turn's topic. Then the next one stands for it.
const lineNode = (nodes, line) => nodes.find((node) => lineOf(node) >= line);
const lineNodes = (root) => [...root.querySelectorAll("[data-line]")];

function drawBlock({ line, text, label = "", verbatim: isVerbatim }) {
  const drawn = isVerbatim ? verbatim(numbered(text, line)) : prose(text, line);
  return html("section", { class: "block", "data-speaker": label }, label && heading(label), withMarks(drawn));
}

// Long code or a long table is several passages, and each has an id of its own.
function remediesFor(card, parts) {
  const shown = html("div", {}, remedies(card, parts[0]));
  const options = parts.map((part) => html("option", {}, `${part.line}: ${textOf(card, part).slice(0, CHOICE_WIDTH)}`));
  const choose = ({ target }) => shown.replaceChildren(remedies(card, parts[target.selectedIndex]));
  const choice = parts.length > 1 && html("select", { "aria-label": "Passage", change: choose }, options);
  return html("div", { class: "panel" }, choice, shown);
}

// A button in the margin of each passage opens its commands below it.
function offerRemedies(card, body) {
  const nodes = lineNodes(body);
  const partsOf = new Map();
  for (const part of nodes.length ? card.parts : []) {
    addTo(partsOf, (lineNode(nodes, part.line) ?? nodes.at(-1)).closest(".unit"), part);
  }
  for (const [unit, parts] of partsOf) {
    let panel;
    function click({ target }) {
      const opens = !panel?.isConnected;
      if (opens) unit.after((panel ??= remediesFor(card, parts)));
      else panel.remove();
      target.setAttribute("aria-expanded", opens);
    }
    const name = { "aria-label": "Correct or forget", title: "Correct or forget", "aria-expanded": false };
    unit.prepend(html("button", { type: "button", class: "handle", ...name, click }));
  }
}

function tagButton(tag) {
  function click() {
    closeReader();
    clearFilters();
    toggleTag(tag);
    $("tags").querySelector("button").focus();
  }
  return html("button", { type: "button", class: "tag", click }, `#${tag}`);
}

function cardPage(card) {
  const isSingle = card.parts.length === 1;
  const saysMore = !isSingle || card.text !== card.title;
  const body = html("div", { class: "body" }, saysMore && card.blocks.map(drawBlock));
  if (!isSingle) offerRemedies(card, body);
  const sharing = card.author ? `shared by ${card.author}` : card.shared && "shared";
  const priority = card.role === "entry" && card.priority !== "P1" && card.priority;
  return {
    about: dotted(KINDS[card.role], shortDate(card.day), card.time, card.corrected && `corrected ${card.corrected}`),
    title: card.title,
    content: [
      aside(dotted(fileName(card.file), priority, sharing)),
      card.is_global && aside(badge("Global"), " It holds in every project."),
      staleNote(card.stale),
      html("div", { class: "chips" }, card.tags.map(tagButton)),
      body,
      card.is_cut && aside("The rest is left out: ", code(`show ${card.parts[0].id}`), " prints it all."),
      linkGraph(card),
      isSingle && remedies(card, card.parts[0], true),
    ],
  };
}
