// The map of the fleet. A group is one SVG with a path for each outcome, so that 10,000 nodes make
// a few dozen elements.

const mapWidth = 348;
const nodeIndexes = [...report.members.keys()].filter((index) => !report.members[index].probe);
const [, pitch] = [[150, 21], [1200, 12], [4000, 6], [Infinity, 4]].find(([most]) => nodeIndexes.length <= most);
const outcomeRanks = new Map(
  ['failed', 'already_broken', 'repaired', 'changed', 'uncertain', 'unchanged'].map((outcome, rank) => [outcome, rank]));

let tiles = [];
let lit = null;

const groupOf = (node, grouping) =>
  grouping === 'name' ? node.name.split('.')[0].replace(/-?\d+/g, '') : node.labels?.[grouping] ?? '';

const isTouched = (index) => report.members[index].outcome !== 'unchanged';

// Groups that the change touches come first, so that none is hidden on a later page.
function groupsBy(grouping) {
  const rank = (index) => outcomeRanks.get(report.members[index].outcome);
  return [...Map.groupBy(nodeIndexes, (index) => groupOf(report.members[index], grouping))]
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
    return report.members[index].outcome + (lit && !lit[index] ? '.dim' : '');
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
  const node = report.members[tile.members[place]];
  tile.place = node ? place : -1;
  tile.cursor.setAttribute('d', node ? cellPath(tile, place) : '');
  const tip = byId('tip');
  tip.hidden = !node;
  if (!node) return;
  fill(tip, h('b', node.name), h('div', outcomesOf(tile.members[place]).map((row) => [dot(row.outcome), row.label, ' '])),
    h('div.muted', Object.values(node.labels ?? {}).join(' · ')));
  const cell = tile.cursor.getBoundingClientRect();
  const margin = 8;
  // At the left edge the tip takes its full width, which then says how far right it can stand.
  tip.style.left = '0';
  tip.style.left = `${Math.max(margin, Math.min(cell.left, document.documentElement.clientWidth - tip.offsetWidth - margin))}px`;
  tip.style.top = `${cell.bottom + tip.offsetHeight + 8 > innerHeight ? cell.top - tip.offsetHeight - 8 : cell.bottom + 8}px`;
}

function tileEvents(tile) {
  const follow = (event) => {
    const box = event.currentTarget.getBoundingClientRect();
    const cell = box.width / tile.columns;
    const column = Math.min(Math.floor((event.clientX - box.left) / cell), tile.columns - 1);
    pointAt(tile, Math.floor((event.clientY - box.top) / cell) * tile.columns + column);
  };
  const choose = () => tile.place >= 0 && pickMember(tile.members[tile.place]);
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
  const choose = () => pick(`${grouping}: ${name}`, maskOf((node) => !node.probe && (groupOf(node, grouping) || '(not set)') === name));
  return h(wide ? 'div.tile.wide' : 'div.tile',
    h('button.tile-name', {click: choose},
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

const dot = (outcome) => h('i.dot.' + outcome);

function drawLegend(rows) {
  return rows.map((row) => h('button.chip', {click: () => pick(row.label, maskOfSets([row.who]))},
    dot(row.outcome), `${membersOf(row.who).length.toLocaleString('en')} ${row.label}`));
}

function drawFleet() {
  byId('fleet').hidden = !nodeIndexes.length;
  const labels = new Set(report.members.flatMap((node) => Object.keys(node.labels ?? {})));
  const first = labels.has('role') ? 'role' : 'name';
  fill(byId('grouping'), [...new Set([first, ...[...labels].sort(), 'name'])].map((label) => h('option', {value: label}, label)));
  byId('grouping').addEventListener('change', drawMap);
  const twice = report.outcomes.reduce((sum, row) => sum + membersOf(row.who).length, 0) - nodeIndexes.length;
  fill(byId('legend'), drawLegend(report.outcomes),
    twice > 0 && h('span.muted.small', `${count(twice, 'uncertain node')} ${twice === 1 ? 'has' : 'have'} another outcome too, which the map shows.`));
  drawMap();
}
