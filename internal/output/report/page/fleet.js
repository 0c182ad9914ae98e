// The map of the fleet. A group is one SVG with a path for each outcome, so that 10,000 nodes make
// a few dozen elements.

const mapWidth = 348;
const [, pitch] = [[150, 21], [1200, 12], [4000, 6], [Infinity, 4]].find(([most]) => report.nodes.length <= most);
const outcomeRanks = new Map([...outcomes.keys()].map((outcome, rank) => [outcome, rank]));

let tiles = [];
let lit = null;

const groupOf = (node, grouping) =>
  grouping === 'name' ? node.name.split('.')[0].replace(/-?\d+/g, '') : node.labels?.[grouping] ?? '';

const isTouched = (index) => report.nodes[index].outcome !== 'unchanged';

// Groups that the change touches come first, so that none is hidden on a later page.
function groupsBy(grouping) {
  const rank = (index) => outcomeRanks.get(report.nodes[index].outcome);
  return [...Map.groupBy(report.nodes.keys(), (index) => groupOf(report.nodes[index], grouping))]
    .map(([name, members]) => ({name: name || '(not set)', members: members.sort((a, b) => rank(a) - rank(b))}))
    .sort((a, b) => rank(a.members[0]) - rank(b.members[0]) || a.name.localeCompare(b.name, 'en', {numeric: true}));
}

function cellPath(tile, place) {
  const side = pitch - Math.ceil(pitch / 7);
  const [x, y] = [place % tile.columns * pitch, Math.floor(place / tile.columns) * pitch];
  const r = Math.floor(pitch / 7);
  const edge = side - 2 * r;
  if (!r) return `M${x} ${y}h${side}v${side}h-${side}z`;
  return `M${x + r} ${y}h${edge}q${r} 0 ${r} ${r}v${edge}q0 ${r} -${r} ${r}h-${edge}q-${r} 0 -${r} -${r}v-${edge}q0 -${r} ${r} -${r}z`;
}

function paintTile(tile) {
  const paths = Map.groupBy(tile.members.keys(), (place) => {
    const index = tile.members[place];
    return report.nodes[index].outcome + (lit && !lit[index] ? '.dim' : '');
  });
  fill(tile.cells, [...paths].map(([classes, places]) =>
    svg('path.' + classes, {d: places.map((place) => cellPath(tile, place)).join('')})));
}

// Dims all nodes but those of a mask. Without one, nothing is dim.
function light(mask) {
  if (mask === lit) return;
  lit = mask;
  tiles.forEach(paintTile);
}

function pointAt(tile, place) {
  const node = report.nodes[tile.members[place]];
  tile.place = node ? place : -1;
  tile.cursor.setAttribute('d', node ? cellPath(tile, place) : '');
  const tip = byId('tip');
  tip.hidden = !node;
  if (!node) return;
  fill(tip, h('b', node.name), h('div', outcomeLabel(node.outcome)),
    h('div.muted', [node.stand_in && 'stand-in', ...Object.values(node.labels ?? {})].filter(Boolean).join(' · ')));
  const cell = tile.cursor.getBoundingClientRect();
  tip.style.left = `${cell.left}px`;
  tip.style.top = `${cell.bottom + tip.offsetHeight + 8 > innerHeight ? cell.top - tip.offsetHeight - 8 : cell.bottom + 8}px`;
}

function tileEvents(tile) {
  const follow = (event) => {
    const box = event.currentTarget.getBoundingClientRect();
    const cell = box.width / tile.columns;
    const column = Math.min(Math.floor((event.clientX - box.left) / cell), tile.columns - 1);
    pointAt(tile, Math.floor((event.clientY - box.top) / cell) * tile.columns + column);
  };
  const choose = () => tile.place >= 0 && pickNode(tile.members[tile.place]);
  return {
    mousemove: follow,
    click: (event) => { follow(event); choose(); },
    mouseleave: () => pointAt(tile, -1),
    focus: () => pointAt(tile, Math.max(tile.place, 0)),
    blur: () => pointAt(tile, -1),
    keydown: (event) => {
      const step = {ArrowLeft: -1, ArrowRight: 1, ArrowUp: -tile.columns, ArrowDown: tile.columns}[event.key];
      if (step) pointAt(tile, Math.min(Math.max(tile.place + step, 0), tile.members.length - 1));
      else if (event.key === 'Enter' || event.key === ' ') choose();
      else return;
      event.preventDefault();
    },
  };
}

function drawTile({name, members}, grouping) {
  const narrow = Math.floor(mapWidth / 2 / pitch);
  const wide = members.length > narrow * narrow / 2;
  const tile = {members, columns: wide ? 2 * narrow : narrow, place: -1, cells: svg('g'), cursor: svg('path.cursor')};
  tiles.push(tile);
  paintTile(tile);
  const touched = members.filter(isTouched).length;
  const choose = () => pickNodes(`${grouping}: ${name}`, maskOf((node) => (groupOf(node, grouping) || '(not set)') === name));
  return h(wide ? 'div.tile.wide' : 'div.tile',
    h('button.tile-name', {click: choose, title: name},
      h('span', name), h('span.muted', touched ? `${touched}/${members.length}` : `${members.length}`)),
    svg('svg', {
      viewBox: `0 0 ${tile.columns * pitch} ${Math.ceil(members.length / tile.columns) * pitch}`,
      tabindex: 0, role: 'application', 'aria-label': `${name}: ${touched} of ${count(members.length, 'node')} affected`,
      ...tileEvents(tile),
    }, tile.cells, tile.cursor));
}

function drawMap() {
  const grouping = byId('grouping').value;
  tiles = [];
  paged(fill(byId('map')), groupsBy(grouping), 40, 'group', (group) => drawTile(group, grouping));
}

const outcomeLabel = (outcome, n = '') => [h('i.dot.' + outcome), `${n.toLocaleString('en')} ${outcomes.get(outcome)}`.trim()];

function drawFleet() {
  const labels = new Set(report.nodes.flatMap((node) => Object.keys(node.labels ?? {})));
  const first = labels.has('role') ? 'role' : 'name';
  fill(byId('grouping'), [...new Set([first, ...[...labels].sort(), 'name'])].map((label) => h('option', {value: label}, label)));
  byId('grouping').addEventListener('change', drawMap);
  const members = Map.groupBy(report.nodes, (node) => node.outcome);
  fill(byId('legend'), [...outcomes].map(([outcome, label]) => members.has(outcome) &&
    h('button.chip', {click: () => pickNodes(`${label} nodes`, maskOf((node) => node.outcome === outcome))},
      outcomeLabel(outcome, members.get(outcome).length))));
  drawMap();
}
