// The report, and sets of its members, which are nodes and probes. The Go type pageData defines the data.

const report = JSON.parse(byId('data').textContent);

// A mask has a 1 for each member that passes a test. Where a mask is optional, null stands for all members.
const maskOf = (test) => Uint8Array.from(report.members, test);

function maskOfSets(sets) {
  const mask = new Uint8Array(report.members.length);
  for (const set of new Set(sets)) {
    for (const [first, last] of report.sets[set].runs) mask.fill(1, first, last + 1);
  }
  return mask;
}

const intersect = (a, b) => a && b ? a.map((bit, index) => bit & b[index]) : a ?? b;

// Returns the indexes of the members of a set, within a mask.
function membersOf(set, mask = null) {
  const members = [];
  for (const [first, last] of report.sets[set].runs) {
    for (let index = first; index <= last; index++) {
      if (!mask || mask[index]) members.push(index);
    }
  }
  return members;
}

const meets = (set, mask) => !mask || report.sets[set].runs.some(([first, last]) => mask.subarray(first, last + 1).includes(1));

const holds = (set, index) => report.sets[set].runs.some(([first, last]) => first <= index && index <= last);

// A node can be both changed and uncertain.
const outcomesOf = (index) => [...report.outcomes, ...report.probe_outcomes].filter((row) => holds(row.who, index));

// Counts members, and never a probe as a node: "2 of 9 nodes, 1 probe".
function countMembers(shown, all = shown) {
  return ['node', 'probe'].flatMap((noun) => {
    const [some, total] = [shown, all].map((list) => list.filter((index) => Boolean(report.members[index].probe) === (noun === 'probe')).length);
    if (!some) return [];
    return some === total ? count(total, noun) : `${some.toLocaleString('en')} of ${count(total, noun)}`;
  }).join(', ');
}

// Names the first few of some members of a set.
function nameMembers(set, shown) {
  const few = 3;
  if (report.sets[set].label && shown.length === membersOf(set).length) return report.sets[set].label;
  const names = shown.slice(0, few).map((index) => (report.members[index].probe ? 'the probe ' : '') + report.members[index].name);
  return names.join(', ') + (shown.length > few ? ` and ${shown.length - few} more` : '');
}
