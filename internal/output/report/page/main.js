// The page as a whole: totals, files, filters and keys.

// The nodes that the filters leave, or null if there is no filter.
let matchingNodes = null;

function setFilter(change) {
  Object.assign(filter, change);
  byId('search').value = filter.query;
  byId('kind').value = filter.kind;
  byId('hide-reviewed').checked = filter.hideReviewed;
  const matching = matchingEntries();
  const narrowed = filter.query || filter.kind || filter.file;
  matchingNodes = filter.pick?.mask ?? (narrowed ? maskOfSets(matching.map((entry) => entry.nodes)) : null);
  light(matchingNodes);
  const clear = (label, change) => h('button.chip.active', {click: () => setFilter(change), title: 'Remove this filter'}, label, ' ✕');
  fill(byId('filters'), filter.file && clear(filter.file, {file: ''}), filter.pick && clear(filter.pick.label, {pick: null}));
  for (const file of document.querySelectorAll('.file')) file.setAttribute('aria-pressed', file.value === filter.file);
  drawEntries(matching, narrowed || filter.pick || filter.hideReviewed);
}

const clearFilters = () => setFilter({query: '', kind: '', file: '', pick: null, hideReviewed: false});

function drawEntries(matching, filtered) {
  const sections = [...Map.groupBy(matching, (entry) => entry.section)].map(([title, list]) =>
    h('section', h('h2', title, h('span.muted', ` ${list.length}`)), title === 'Changes' && !filtered && drawRefreshes(),
      paged(h('div'), list, 30, 'item', drawEntry)));
  const nothing = filtered ? ['Nothing matches. ', h('button', {click: clearFilters}, 'Clear the filters')]
    : report.plan ? 'No change to a catalog was found, and there are no findings.' : 'There are no findings.';
  fill(byId('entries'), sections.length ? sections : h('p.empty', nothing),
    report.notes.length && h('section', h('h2', 'Notes'), paged(h('ul.steps'), report.notes, 20, 'note', (note) => h('li', withCode(note)))));
}

function drawRefreshes() {
  const refreshes = [...report.plan.restarts.map((reach) => ['restarts', reach]), ...report.plan.execs.map((reach) => ['runs', reach])];
  return refreshes.length && paged(h('div.refreshes'), refreshes, 8, 'resource', ([verb, {resource, nodes}]) =>
    h('button.chip', {click: () => pickNodes(`where ${resource} ${verb}`, maskOfSets([nodes]))},
      `↻ ${verb}`, h('code', resource), h('span.muted', `on ${count(sizeOf(nodes), 'node')}`)));
}

function setReviewed(entry, isReviewed) {
  if (isReviewed) reviewed.add(entry.id);
  else reviewed.delete(entry.id);
  remember(entry.id, isReviewed && 'reviewed');
  drawProgress();
}

function drawProgress() {
  const total = new Set(entries.map((entry) => entry.id).filter(Boolean)).size;
  fill(byId('reviewed'), total && `${reviewed.size}/${total}`);
  Object.assign(byId('progress'), {max: total || 1, value: reviewed.size, hidden: !total});
}

function drawTotals(plan) {
  const totals = [
    [plan.add, 'add'], [plan.change, 'change'], [plan.reorder, 'reorder'], [plan.unmanage, 'stop managing'], [plan.destroy, 'destroy'],
  ];
  fill(byId('totals'), totals.map(([n, kind]) => n &&
    h('button.total.' + kind.replace(' ', '-'), {click: () => setFilter({kind: filter.kind === kind ? '' : kind})},
      h('b', n.toLocaleString('en')), `to ${kind}`)),
    plan.hidden && h('span.total', h('b', `${plan.hidden}`), 'hidden as noise'));
}

function drawPath(path) {
  const start = path.lastIndexOf('/') + 1;
  return [h('span.muted', path.slice(0, start)), h('span', path.slice(start))];
}

function drawFiles() {
  const levels = ['DANGER', 'WARNING', 'LIMITED', 'SAFE'];
  const files = report.files.toSorted((a, b) => levels.indexOf(a.level) - levels.indexOf(b.level));
  const drawFile = (file) => h('button.file', {value: file.path, click: () => setFilter({file: filter.file === file.path ? '' : file.path})},
    h('span.mono', file.old_path && `${file.old_path} → `, drawPath(file.path)), h('span.badge.' + file.level, file.level),
    h('span.muted', [file.status !== 'modified' && file.status, file.reason, file.evidence].filter(Boolean).join('; ')));
  fill(byId('files'), files.length && [
    h('div.panel-head', h('h2', 'Changed files', h('span.muted', ` ${files.length}`))), paged(h('div'), files, 12, 'file', drawFile),
  ]);
}

function drawTrial() {
  fill(byId('trial'), sizeOf(report.canaries) && [
    h('div.panel-head', h('h2', 'Try it first')), paged(h('div.node-list'), membersOf(report.canaries), 12, 'node', drawNode),
    h('pre.command', report.trial),
  ]);
}

function switchTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme ? root.dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  root.dataset.theme = isDark ? 'light' : 'dark';
  remember('theme', root.dataset.theme);
}

const currentCard = () => document.activeElement.closest('.card');

function moveBy(step) {
  const cards = () => [...document.querySelectorAll('.card')];
  const card = currentCard();
  const list = card?.closest('section').lastChild;
  if (step > 0 && list?.lastChild.matches('.more') && list.lastChild.previousSibling.contains(card)) list.lastChild.click();
  const next = cards()[card ? cards().indexOf(card) + step : 0] ?? card;
  next?.focus({preventScroll: true});
  next?.scrollIntoView({block: 'nearest'});
}

const keys = new Map([
  ['j', () => moveBy(1)],
  ['k', () => moveBy(-1)],
  ['x', () => currentCard()?.querySelector('.tick')?.click()],
  ['n', () => currentCard()?.querySelector('.nodes')?.click()],
  ['/', () => byId('search').focus()],
  ['m', () => document.querySelector('#map svg')?.focus()],
  ['t', switchTheme],
  ['?', () => byId('keys').showModal()],
  ['Escape', () => { document.activeElement.blur(); clearFilters(); }],
]);

function listen() {
  document.addEventListener('keydown', (event) => {
    const typing = event.target.matches('#search, select') && event.key !== 'Escape';
    if (typing || event.ctrlKey || event.metaKey || event.altKey || byId('keys').open || !keys.has(event.key)) return;
    event.preventDefault();
    keys.get(event.key)();
  });
  byId('search').addEventListener('input', (event) => setFilter({query: event.target.value}));
  byId('search').addEventListener('keydown', (event) => event.key === 'Enter' && moveBy(1));
  byId('kind').addEventListener('change', (event) => setFilter({kind: event.target.value}));
  byId('hide-reviewed').addEventListener('change', (event) => setFilter({hideReviewed: event.target.checked}));
  byId('theme').addEventListener('click', switchTheme);
  byId('show-keys').addEventListener('click', keys.get('?'));
  byId('hide-keys').addEventListener('click', () => byId('keys').close());
}

if (recall('theme')) document.documentElement.dataset.theme = recall('theme');
if (report.plan) {
  drawTotals(report.plan);
  drawFleet();
  drawFiles();
  drawTrial();
} else {
  document.querySelector('aside').remove();
}
fill(byId('kind'), h('option', {value: ''}, 'Everything'),
  [...Map.groupBy(entries, (entry) => entry.kind)].map(([kind, list]) => h('option', {value: kind}, `${kind} (${list.length})`)));
listen();
drawProgress();
clearFilters();
