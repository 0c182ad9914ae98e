// The card of each kind of entry.

function drawPlace(at) {
  return at.file && h('button.place', {click: () => setFilter({file: at.file}), title: 'Show only this file'},
    at.line ? `${at.file}:${at.line}` : at.file);
}

// Returns a button that counts a set of nodes, and the list that it unfolds.
function nodesToggle(set) {
  const list = h('div.node-list', {hidden: ''});
  const toggle = () => {
    list.hidden = !list.hidden;
    button.setAttribute('aria-expanded', !list.hidden);
    if (!list.firstChild) paged(list, membersOf(set), 60, 'node', drawNode);
  };
  const button = h('button.chip.nodes', {click: toggle, 'aria-expanded': false, title: report.sets[set].label}, count(sizeOf(set), 'node'));
  return sizeOf(set) ? [button, list] : [];
}

function drawNode(index) {
  const node = report.nodes[index];
  return h('button.chip', {click: () => pickNode(index)}, node.outcome && h('i.dot.' + node.outcome), node.name);
}

function drawCard(entry, badge, title, ...body) {
  const [nodes, nodeList] = nodesToggle(entry.nodes);
  const tick = entry.id && h('input.tick', {type: 'checkbox', 'aria-label': 'Reviewed', title: 'Reviewed (x)', change: () => {
    setReviewed(entry, tick.checked);
    card.classList.toggle('done', tick.checked);
  }});
  const spotlight = () => light(entry.nodes ? maskOfSets([entry.nodes]) : matchingNodes);
  const restore = () => light(matchingNodes);
  const card = h('article.card', {tabindex: -1, mouseenter: spotlight, focusin: spotlight, mouseleave: restore, focusout: restore},
    h('div.card-head', tick, badge, title, nodes), nodeList, h('div.card-body', body));
  if (reviewed.has(entry.id)) {
    tick.checked = true;
    card.classList.add('done');
  }
  return card;
}

const withCode = (text) => text.split(/`([^`]+)`/).map((part, i) => i % 2 ? h('code', part) : part);

const drawRemedy = (remedy) => remedy && h('p.remedy', h('b', 'Help'), ' ', withCode(remedy));

const drawSteps = (tag, steps) => steps?.length && paged(h(tag), steps, 20, 'step', (step) => h('li', step.message, ' ', drawPlace(step)));

// Rule texts are Markdown of the tool's own: paragraphs and fenced examples.
function drawRule(id) {
  const rule = report.rules[id];
  return rule && h('details', h('summary', h('code', id), ': ', rule.summary),
    rule.help.split(/^```.*\n?/m).map((part, i) => i % 2 ? h('pre', part) : part.split('\n\n').map((text) =>
      text.trim() && h('p', withCode(text.replace(/^#+ /, ''))))));
}

function drawFinding(entry) {
  const f = entry.finding;
  const steps = drawSteps('ol.steps', f.flow);
  return drawCard(entry, h('span.badge.' + f.severity, f.severity), h('h3', f.message),
    f.file && h('div.excerpt', drawPlace(f), f.excerpt && h('pre', f.excerpt.trim())),
    f.ordering?.length && drawOrdering(f.ordering),
    steps && f.ordering?.length ? h('details', h('summary', 'Where each step is written'), steps) : steps,
    drawSteps('ul.steps', f.related), drawRemedy(f.remedy), drawRule(f.rule));
}

function drawChange(entry) {
  const {change} = entry;
  const variants = filter.pick ? change.variants.filter((v) => meets(filter.pick.mask)(v.nodes)) : change.variants;
  const drawVariant = (variant) => {
    const [nodes, nodeList] = change.variants.length > 1 ? nodesToggle(variant.nodes) : [];
    return h('div.variant', nodes && h('div.variant-head', nodes, h('span.muted', report.sets[variant.nodes].label)), nodeList,
      drawParameters(variant.parameters, entry.kind === 'change' || variant.parameters.some((p) => p.old && p.new)),
      variant.ordering && paged(h('ul.steps'), variant.ordering, 12, 'relationship', (text) => h('li', text)));
  };
  return drawCard(entry, h('span.badge.' + entry.kind.replace(' ', '-'), change.verb), h('h3.mono', change.resource),
    paged(h('div'), variants, 3, 'variant', drawVariant));
}

function drawEntry(entry, previous) {
  const {finding, doubt, resource, cause} = entry;
  if (finding) return drawFinding(entry);
  if (doubt) return drawCard(entry, h('span.badge.uncertain', 'unknown'), h('h3', doubt.what), h('p', doubt.why), drawRemedy(doubt.remedy));
  if (resource) {
    return drawCard(entry, h('span.badge.' + resource.level, resource.action), h('h3.mono', resource.address),
      drawParameters(resource.parameters, resource.action !== 'create'));
  }
  return h('div', cause !== previous?.cause && cause.file && h('div.cause', drawPlace(cause), cause.key && h('code', cause.key)), drawChange(entry));
}
