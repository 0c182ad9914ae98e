// The list of entries, and how it follows the filter.

// The nodes that the filter leaves lit on the map, or null for all.
let litByFilter = null;

// The list without a filter is kept while one is set, with all that the reader has unfolded in it, and so is
// the reader's place in it.
let wholeList = null;
let placeInWholeList = null;

function rememberPlace() {
  if (!isFiltered()) placeInWholeList = {top: scrollY, card: currentCard()};
}

function returnToPlace() {
  if (!placeInWholeList) return;
  placeInWholeList.card?.focus({preventScroll: true});
  scrollTo(0, placeInWholeList.top);
  placeInWholeList = null;
}

// Brings the first entry into view. On a narrow screen the list lies below the panels.
function scrollToList() {
  const list = document.querySelector('main').getBoundingClientRect();
  if (list.top < 0 || list.top > innerHeight / 2) scrollBy(0, list.top);
}

function setFilter(change) {
  const isTyping = document.activeElement === byId('search');
  if (!isTyping || !placeInWholeList) rememberPlace();
  Object.assign(filter, change);
  drawFilter();
  if (isFiltered()) {
    const result = applyFilter();
    litByFilter = result.named?.includes(1) ? result.named : maskOfViews(result.views.length ? result.views : [{parts: result.refreshes}]);
    fill(byId('entries'), drawList(result));
    scrollToList();
  } else {
    litByFilter = null;
    fill(byId('entries'), wholeList);
    wholeList.querySelectorAll('.card').forEach(showTick);
    if (!isTyping) returnToPlace();
  }
  light(litByFilter);
}

function clearFilters() {
  if (isFiltered()) setFilter(noFilter);
  else returnToPlace();
}

function drawFilter() {
  byId('search').value = filter.query;
  byId('kind').value = filter.kind;
  byId('hide-reviewed').checked = filter.hideReviewed;
  const chip = (label, change) => h('button.chip.active', {click: () => setFilter(change), title: 'Remove this filter'}, label, ' ✕');
  fill(byId('filters'), filter.file && chip(filter.file, {file: ''}), filter.picked && chip(filter.picked.label, {picked: null}),
    filter.within && chip(filter.within.title, {within: null}));
  for (const file of document.querySelectorAll('.file')) file.setAttribute('aria-pressed', file.value === filter.file);
}

function drawList({views, refreshes, named}) {
  const subjects = drawSubjects(named);
  const sections = Map.groupBy(views, (view) => view.entry.section);
  if (refreshes.length && !sections.has('Changes')) sections.set('Changes', []);
  const drawSection = ([title, list]) => h('section', h('h2', title, list.length && h('span.muted', ` ${list.length}`)),
    title === 'Changes' && drawRefreshes(refreshes), paged(h('div'), list, 30, 'item', drawEntry));
  return h('div', subjects, sections.size ? [...sections].map(drawSection) : drawNothing(subjects),
    report.notes.length && h('section', h('h2', 'Notes'), paged(h('ul.steps'), report.notes, 20, 'note', (note) => h('li', withCode(note)))));
}

// Says what happens to the file and the members that the filter names, since that need not show in any entry.
function drawSubjects(named) {
  const file = report.files.find((candidate) => candidate.path === filter.file);
  const rows = named ? [...report.outcomes, ...report.probe_outcomes].filter((row) => meets(row.who, named)) : [];
  const drawRow = (row) => {
    const members = membersOf(row.who, named);
    const problem = members.length === 1 && report.members[members[0]].problem;
    return h('p', dot(row.outcome), ` ${row.label}: `, nameMembers(row.who, members), problem && h('span.muted', ` (${problem})`));
  };
  return (file || rows.length) && h('div.subjects', {role: 'status'},
    file && h('p', h('span.badge.' + file.level, file.level), ' ', h('code', file.path), ': ', explainFile(file)), rows.map(drawRow));
}

function drawNothing(hasSubjects) {
  if (!isFiltered()) return h('p.empty', report.empty);
  return h('p.empty', hasSubjects ? 'There is no entry about this. ' : 'Nothing matches. ', h('button', {click: clearFilters}, 'Clear the filters'));
}

function drawRefreshes(refreshes) {
  return refreshes.length && paged(h('div.refreshes'), refreshes, 8, 'resource', ({verb, resource, who, mask}) =>
    h('button.chip', {click: () => pick(`where ${resource} ${verb}`, maskOfSets([who]))},
      h('span', `↻ ${verb} `, h('code', resource), h('span.muted', ` on ${countMembers(membersOf(who, mask), membersOf(who))}`))));
}

function start() {
  for (const caveat of document.querySelectorAll('.caveat')) fill(caveat, withCode(caveat.textContent));
  if (report.totals) {
    drawTotals(report.totals);
    drawFleet();
    drawProbes();
    drawFiles();
    drawTrial();
  } else {
    document.querySelector('aside').remove();
  }
  listenToKeys();
  byId('search').addEventListener('input', (event) => setFilter({query: event.target.value}));
  byId('kind').addEventListener('change', (event) => setFilter({kind: event.target.value}));
  byId('hide-reviewed').addEventListener('change', (event) => setFilter({hideReviewed: event.target.checked}));
  drawProgress();
  wholeList = drawList(applyFilter());
  fill(byId('entries'), wholeList);
  fill(byId('kind'), h('option', {value: ''}, 'Everything'),
    [...Map.groupBy(report.entries, (entry) => entry.kind)].map(([kind, list]) => h('option', {value: kind}, `${kind} (${list.length})`)));
}

start();

// The page is whole without storage, so it is drawn first: a tool that prints or photographs it does not wait.
await storageIsReady;
if (recall('theme')) document.documentElement.dataset.theme = recall('theme');
recallTicks();
document.body.classList.add('ready');
