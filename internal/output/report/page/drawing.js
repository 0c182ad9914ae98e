// A drawing of the ordering around a finding. Resources stand in rows, in the order that the agent
// needs. A link to the next row is a curve, and any other goes round by the left margin.

const box = {height: 26, gap: 38, letter: 7.25, letters: 64, lane: 14};

// Sorts resources so that links lead onward, except the one that closes a cycle.
function inOrder(links) {
  const seen = new Set();
  const order = [];
  const visit = (name) => {
    if (seen.has(name)) return;
    seen.add(name);
    links.filter((link) => link.from === name).forEach((link) => visit(link.to));
    order.unshift(name);
  };
  links.forEach((link) => visit(link.from));
  return order;
}

// Puts each resource below all that it follows, and as near as may be to those that follow it.
function rowsOf(links) {
  const order = inOrder(links);
  const onward = links.filter((link) => order.indexOf(link.from) < order.indexOf(link.to));
  const rows = new Map();
  for (const name of order) {
    rows.set(name, Math.max(0, ...onward.filter((link) => link.to === name).map((link) => rows.get(link.from) + 1)));
  }
  for (const name of order.toReversed()) {
    const below = onward.filter((link) => link.from === name).map((link) => rows.get(link.to) - 1);
    if (below.length) rows.set(name, Math.min(...below));
  }
  return rows;
}

// The resources at issue come first in their rows, so the links between them run straight down.
function layOut(links) {
  const faulty = new Set(links.filter((link) => link.fault).flatMap((link) => [link.from, link.to]));
  const rowEnds = [];
  return new Map([...rowsOf(links)].sort(([a], [b]) => faulty.has(b) - faulty.has(a)).map(([name, row]) => {
    const text = name.length > box.letters ? name.slice(0, box.letters - 1) + '…' : name;
    const [x, width] = [rowEnds[row] ?? 0, Math.max(text.length, 14) * box.letter + 20];
    rowEnds[row] = x + width + 16;
    return [name, {name, text, row, x, width, y: row * (box.height + box.gap), isFault: faulty.has(name), arrivals: 0, departures: 0}];
  }));
}

const drawBox = ({name, text, x, y, width, isFault}) => svg(isFault ? 'g.resource.fault' : 'g.resource', svg('title', name),
  svg('rect', {x, y, width, height: box.height, rx: 6}), svg('text', {x: x + 10, y: y + 17}, text));

// Each further link of a resource meets it further to the right.
function drawCurve(from, to, label) {
  const port = (resource, nth) => resource.x + Math.min(24 + nth * 104, resource.width - 8 - 8 * (nth % 2));
  const [x1, x2] = [port(from, from.departures++), port(to, to.arrivals++)];
  const [y1, y2] = [from.y + box.height, to.y - 1];
  const middle = (y1 + y2) / 2;
  return [
    svg('path', {d: `M${x1} ${y1}C${x1} ${middle + 6} ${x2} ${middle - 10} ${x2} ${y2 - 6}`}), svg('path.head', {d: `M${x2} ${y2}l-4 -7h8z`}),
    svg('text', {x: Math.max(x1, x2) + 9, y: x1 > x2 ? y1 + 13 : x1 < x2 ? y2 - 6 : middle + 4}, label),
  ];
}

function drawDetour(from, to, label, lane) {
  const [y1, y2] = [from.y + box.height / 2 + 4, to.y + box.height / 2 - 4];
  const x = -8 - box.lane * lane;
  return [
    svg('path', {d: `M${from.x} ${y1}H${x}V${y2}H${to.x - 7}`}), svg('path.head', {d: `M${to.x - 1} ${y2}l-7 -4v8z`}),
    svg('text', {transform: `translate(${x - 5} ${(y1 + y2) / 2}) rotate(-90)`, 'text-anchor': 'middle'}, label),
  ];
}

function drawOrdering(links) {
  const boxes = layOut(links);
  let lanes = 0;
  const leftFirst = (a, b) => boxes.get(a.from).x - boxes.get(b.from).x || boxes.get(a.to).x - boxes.get(b.to).x;
  const arrows = links.toSorted(leftFirst).map((link) => {
    const [from, to] = [boxes.get(link.from), boxes.get(link.to)];
    return svg(link.missing ? 'g.link.missing' : link.fault ? 'g.link.fault' : 'g.link',
      to.row === from.row + 1 ? drawCurve(from, to, link.label) : drawDetour(from, to, link.label, ++lanes));
  });
  const margin = lanes ? 26 + box.lane * lanes : 2;
  const width = margin + Math.max(...[...boxes.values()].map((b) => b.x + b.width)) + 64;
  const height = Math.max(...[...boxes.values()].map((b) => b.y)) + box.height + 4;
  return h('div.drawing', svg('svg', {
    width, height, viewBox: `${-margin} -2 ${width} ${height}`, role: 'img',
    'aria-label': links.map((link) => `${link.from}, then ${link.to} (${link.label})`).join('. '),
  }, arrows, [...boxes.values()].map(drawBox)));
}
