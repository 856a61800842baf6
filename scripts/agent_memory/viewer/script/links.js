// A card's links, as a picture and a list.

const MOST_NODES = 12; // In the picture.

const linksOf = new Map();
for (const [source, target, reason, manual] of view.links) {
  const [from, to] = [byId.get(source).card, byId.get(target).card];
  if (from === to) continue;
  addTo(linksOf, from, { card: to, id: target, reason, manual, outgoing: true });
  addTo(linksOf, to, { card: from, id: source, reason, manual, outgoing: false });
}

function linkGraph(card) {
  const links = (linksOf.get(card) ?? []).toSorted((a, b) => b.manual - a.manual);
  if (!links.length) return [];
  const firstTo = new Map(links.toReversed().map((link) => [link.card, link]));
  const linked = [...new Set(links.map((link) => link.card))];
  const near = linked.slice(0, MOST_NODES);
  const places = new Map([[card, [0, 0]]]);
  near.forEach((other, n) => {
    const angle = Math.PI * (1.12 + (2 * n) / near.length);
    places.set(other, [170 * Math.cos(angle), 64 * Math.sin(angle)]);
  });
  const edges = [...places].flatMap(([from, [x1, y1]]) =>
    linksOf.get(from).filter((link) => link.outgoing && places.has(link.card)).map((link) => {
      const [x2, y2] = places.get(link.card);
      const kind = from !== card && link.card !== card ? "aside" : link.manual ? "manual" : "";
      return svg("line", { x1, y1, x2, y2, class: kind });
    }));
  const nodes = near.map((other, n) => {
    const [x, y] = places.get(other);
    return svg("a", { href: hrefTo(other.key), tabindex: -1, "data-role": other.role }, svg("title", {}, other.title),
      svg("circle", { cx: x, cy: y, r: 13 }), svg("text", { x, y }, String(n + 1)));
  });
  // The list has them all, and serves the keyboard and screen readers.
  const rows = linked.map((other) => {
    const { id, outgoing, reason } = firstTo.get(other);
    const why = quiet(`${shortDate(other.day)} ${outgoing ? "→" : "←"} ${reason}`);
    return html("li", {}, html("a", { href: hrefTo(id) }, headline(other.title)), why);
  });
  return [
    heading("Links"),
    svg("svg", { class: "graph", viewBox: "-200 -82 400 164", "aria-hidden": true },
      edges, svg("circle", { class: "self", r: 12 }), nodes),
    html("ol", { class: "links" }, rows),
  ];
}
