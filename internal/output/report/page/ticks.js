// What the reader has ticked as reviewed. A tick covers only the members that the card showed.

// An entry that withholds part of its change may differ in a later report and keep its id. So its tick is
// stored for this copy of the page alone.
const storageKey = (entry) => entry.withheld ? `${entry.id} ${location.pathname} ${document.lastModified}` : entry.id;

const wholly = 'reviewed';

// Each value is wholly, or a 0 or 1 for each member of the entry.
const ticks = new Map();

function recallTicks() {
  for (const entry of report.entries) ticks.set(entry.id, recall(storageKey(entry)));
  document.querySelectorAll('.card').forEach(showTick);
  drawProgress();
}

function tickedMembers(entry) {
  const tick = ticks.get(entry.id);
  return new Set(tick ? membersOf(entry.who).filter((_, place) => tick === wholly || tick[place] === '1') : []);
}

function isReviewed(view) {
  const tick = ticks.get(view.entry.id);
  if (!tick || tick === wholly) return Boolean(tick);
  const ticked = tickedMembers(view.entry);
  return shownMembers(view).every((index) => ticked.has(index));
}

function setReviewed(view, isTicked) {
  const ticked = tickedMembers(view.entry);
  for (const index of shownMembers(view)) {
    if (isTicked) ticked.add(index);
    else ticked.delete(index);
  }
  const members = membersOf(view.entry.who);
  let tick = members.map((index) => Number(ticked.has(index))).join('');
  if (isTicked && ticked.size === members.length) tick = wholly;
  else if (!ticked.size) tick = null;
  ticks.set(view.entry.id, tick);
  remember(storageKey(view.entry), tick);
  drawProgress();
}

// The resources of a gained or lost class are reviewed with it, and do not count apart.
function drawProgress() {
  const counted = report.entries.filter((entry) => !entry.within);
  const done = counted.filter((entry) => ticks.get(entry.id) === wholly).length;
  fill(byId('reviewed'), counted.length && `${done}/${counted.length} reviewed`);
  Object.assign(byId('progress'), {max: counted.length || 1, value: done, hidden: !counted.length});
}
