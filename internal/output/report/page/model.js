// The report, and which part of it the reader has asked for. The Go type pageData defines the data.

const report = JSON.parse(byId('data').textContent);

const outcomes = new Map([
  ['failed', 'broken'], ['already_broken', 'broken already'], ['repaired', 'repaired'],
  ['changed', 'changed'], ['uncertain', 'uncertain'], ['unchanged', 'unchanged'],
]);

const sizeOf = (set) => report.sets[set].runs.reduce((sum, [first, last]) => sum + last - first + 1, 0);

const membersOf = (set) =>
  report.sets[set].runs.flatMap(([first, last]) => Array.from({length: last - first + 1}, (_, i) => first + i));

// A mask has a 1 for each node that passes a test.
const maskOf = (test) => Uint8Array.from(report.nodes, test);

function maskOfSets(sets) {
  const mask = new Uint8Array(report.nodes.length);
  for (const set of new Set(sets)) {
    for (const [first, last] of report.sets[set].runs) mask.fill(1, first, last + 1);
  }
  return mask;
}

// Returns a test of whether a set has a node of a mask.
function meets(mask) {
  const known = [];
  return (set) => known[set] ??= report.sets[set].runs.some(([first, last]) => mask.subarray(first, last + 1).includes(1));
}

const parameterWords = (parameters) => parameters.map((p) => [p.name, p.old, p.new, p.diff, p.note]);

// An entry is one card: a finding, a change, a doubt or a change to infrastructure.
const entries = [
  ...report.findings.map((f) => ({
    section: 'Findings', kind: f.severity, id: f.fingerprint, nodes: f.nodes, finding: f,
    files: [f, ...f.related ?? [], ...f.flow ?? []].map((at) => at.file),
    words: [f.rule, f.message, f.remedy, f.excerpt],
  })),
  ...report.causes.flatMap((cause) => cause.changes.map((change) => ({
    section: 'Changes', kind: change.verb.toLowerCase(), id: change.id, nodes: change.nodes, change, cause, files: [cause.file],
    words: [change.resource, cause.key, change.variants.map((v) => [parameterWords(v.parameters), v.ordering])],
  }))),
  ...report.infrastructure.map((resource) => ({
    section: 'OpenTofu', kind: 'infrastructure', nodes: 0, resource, files: [],
    words: [resource.address, resource.action, parameterWords(resource.parameters)],
  })),
  ...report.doubts.map((doubt) => ({
    section: 'Uncertain', kind: 'uncertain', nodes: doubt.nodes, doubt, files: [], words: [doubt.what, doubt.why, doubt.remedy],
  })),
];

const reviewed = new Set(entries.filter((entry) => entry.id && recall(entry.id)).map((entry) => entry.id));

// pick is a choice of nodes, as {label, mask}.
const filter = {query: '', kind: '', file: '', pick: null, hideReviewed: false};

function matchingEntries() {
  const picked = filter.pick && meets(filter.pick.mask);
  const terms = filter.query.toLowerCase().split(/\s+/).filter(Boolean).map((term) => {
    const onNode = meets(maskOf((node) => node.name.toLowerCase().includes(term)));
    return (entry) => (entry.text ??= [entry.words, entry.files].flat(Infinity).join('\n').toLowerCase()).includes(term) || onNode(entry.nodes);
  });
  return entries.filter((entry) =>
    (!filter.kind || entry.kind === filter.kind) &&
    (!filter.file || entry.files.includes(filter.file)) &&
    (!picked || picked(entry.nodes)) &&
    !(filter.hideReviewed && reviewed.has(entry.id)) &&
    terms.every((matches) => matches(entry)));
}

function pickNodes(label, mask) {
  setFilter({pick: filter.pick?.label === label ? null : {label, mask}});
}

const pickNode = (index) => pickNodes(report.nodes[index].name, maskOf((_, i) => i === index));
