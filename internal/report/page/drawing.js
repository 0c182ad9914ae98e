// A drawing of the ordering around a finding: resources from top to bottom in the order that the
// agent needs, with straight arrows between neighbours and arcs for the rest.

const box = {height: 26, gap: 28, letter: 7.3, letters: 72};

// Sorts resources so that links lead down, except the one that closes a cycle.
function inOrder(links) {
  const seen = new Set();
  const order = [];
  const visit = (name) => {
    if (seen.has(name)) return;
    seen.add(name);
    const onward = links.filter((link) => link.from === name);
    // What is visited last lands right below.
    onward.sort((a, b) => !!a.fault - !!b.fault).forEach((link) => visit(link.to));
    order.unshift(name);
  };
  links.forEach((link) => visit(link.from));
  return order;
}

function drawBox(name, y, width, isFault) {
  const shown = name.length > box.letters ? name.slice(0, box.letters - 1) + '…' : name;
  return svg(isFault ? 'g.resource.fault' : 'g.resource', svg('title', name),
    svg('rect', {x: 0, y, width, height: box.height, rx: 6}), svg('text', {x: 10, y: y + 17}, shown));
}

function drawOrdering(links) {
  const order = inOrder(links);
  const top = (name) => order.indexOf(name) * (box.height + box.gap);
  const width = Math.min(Math.max(...order.map((name) => name.length), 24), box.letters) * box.letter + 20;
  const straight = new Set();
  let arcs = 0;
  const arrows = links.map((link) => {
    const [from, to] = [top(link.from), top(link.to)];
    const group = svg(link.missing ? 'g.link.missing' : link.fault ? 'g.link.fault' : 'g.link');
    if (to - from === box.height + box.gap && !straight.has(from)) {
      straight.add(from);
      return fill(group, svg('path', {d: `M24 ${from + box.height}V${to - 2}m-4 -6l4 6l4 -6`}),
        svg('text', {x: 36, y: to - box.gap / 2 + 4}, link.label));
    }
    const [start, end, reach] = [from + box.height / 2 + 4, to + box.height / 2 - 4, width + 24 + 110 * arcs++];
    return fill(group, svg('path', {d: `M${width} ${start}H${reach}V${end}H${width + 2}m6 -4l-6 4l6 4`}),
      svg('text', {x: reach + 8, y: (start + end) / 2 + 4}, link.label));
  });
  const faulty = new Set(links.filter((link) => link.fault).flatMap((link) => [link.from, link.to]));
  const size = [width + 32 + 110 * arcs, top(order.at(-1)) + box.height + 4];
  return h('div.drawing', svg('svg', {
    width: size[0], height: size[1], viewBox: `-2 -2 ${size.join(' ')}`, role: 'img',
    'aria-label': links.map((link) => `${link.from}, then ${link.to} (${link.label})`).join('. '),
  }, order.map((name) => drawBox(name, top(name), width, faulty.has(name))), arrows));
}
