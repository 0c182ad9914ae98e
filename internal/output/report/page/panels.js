// The totals in the header, and the panels beside the entries other than the map.

function drawTotals(totals) {
  const counts = [
    [totals.add, 'add'], [totals.change, 'change'], [totals.reorder, 'reorder'], [totals.unmanage, 'stop managing'], [totals.destroy, 'destroy'],
  ].filter(([n]) => n);
  const drawTotal = ([n, kind]) => h('button.total.' + kind.replace(' ', '-'), {click: () => setFilter({kind: filter.kind === kind ? '' : kind})},
    h('b', n.toLocaleString('en')), `${n === 1 ? 'resource' : 'resources'} to ${kind}`);
  fill(byId('totals'), counts.map(drawTotal),
    totals.hidden && h('span.total', h('b', `${totals.hidden}`), `${totals.hidden === 1 ? 'change' : 'changes'} hidden as noise`),
    counts.length && h('span.muted.small', 'summed over the nodes'));
}

function drawProbes() {
  const probes = report.probe_outcomes.flatMap((row) => membersOf(row.who));
  fill(byId('probes'), probes.length && [
    h('div.panel-head', h('h2', 'Probes')), h('p.muted.small', 'Compiles that were set up to run the edit. They are not your nodes.'),
    h('div.legend', drawLegend(report.probe_outcomes)), paged(h('div.node-list'), probes, 8, 'probe', drawMember),
  ]);
}

function drawPath(path) {
  const start = path.lastIndexOf('/') + 1;
  return [h('span.muted', path.slice(0, start)), h('span', path.slice(start))];
}

const explainFile = (file) => [file.status !== 'modified' && file.status, file.explanation].filter(Boolean).join('; ');

function drawFiles() {
  const drawFile = (file) => h('button.file', {value: file.path, click: () => setFilter({file: filter.file === file.path ? '' : file.path})},
    h('span.mono', file.old_path && `${file.old_path} → `, drawPath(file.path)), h('span.badge.' + file.level, file.level),
    h('span.muted', explainFile(file)));
  fill(byId('files'), report.files.length && [
    h('div.panel-head', h('h2', 'Changed files', h('span.muted', ` ${report.files.length}`))), paged(h('div'), report.files, 12, 'file', drawFile),
  ]);
}

function drawTrial() {
  fill(byId('trial'), report.trial && [
    h('div.panel-head', h('h2', 'Try it first')), paged(h('div.node-list'), membersOf(report.canaries), 12, 'node', drawMember),
    h('pre.command', report.trial),
  ]);
}
