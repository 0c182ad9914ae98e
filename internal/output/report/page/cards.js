// The card of an entry.

function drawPlace(at) {
  const lines = at.end_line > at.line ? `${at.line}-${at.end_line}` : at.line;
  return at.file && h('button.place', {click: () => setFilter({file: at.file})}, lines ? `${at.file}:${lines}` : at.file);
}

const drawCause = (at) => [drawPlace(at), at.key && h('code', at.key)];

// Returns a button that counts the shown members of a set, and the list that it unfolds.
function membersToggle(set, shown) {
  if (!shown.length) return [];
  const list = h('div.node-list', {hidden: ''});
  const toggle = () => {
    list.hidden = !list.hidden;
    button.setAttribute('aria-expanded', !list.hidden);
    if (!list.firstChild) paged(list, shown, 60, 'name', drawMember);
  };
  const button = h('button.chip.nodes', {click: toggle, 'aria-expanded': false}, countMembers(shown, membersOf(set)));
  return [button, list];
}

function drawMember(index) {
  const member = report.members[index];
  return h('button.chip', {click: () => pickMember(index)}, member.outcome && dot(member.outcome), member.name);
}

const drawSteps = (tag, steps) => steps?.length && paged(h(tag), steps, 20, 'step', (step) => h('li', step.message, ' ', drawPlace(step)));

// Rule texts are Markdown of the tool's own: paragraphs and fenced examples.
function drawRule(id) {
  const rule = report.rules[id];
  return rule && h('details', h('summary', h('code', id), ': ', rule.summary),
    rule.help.split(/^```.*\n?/m).map((part, i) => i % 2 ? h('pre', part) : part.split('\n\n').map((text) =>
      text.trim() && h('p', withCode(text.replace(/^#+ /, ''))))));
}

function drawFinding({finding, places}) {
  const steps = drawSteps('ol.steps', finding.flow);
  return [
    places && h('div.excerpt', drawPlace(places[0]), finding.excerpt && h('pre', finding.excerpt.trim())),
    finding.ordering && drawOrdering(finding.ordering),
    steps && finding.ordering ? h('details', h('summary', 'Where each step is written'), steps) : steps,
    drawSteps('ul.steps', finding.related),
  ];
}

function drawSlot(slot, mask) {
  const drawValue = (value) => h('span', h('code', value.text || '(empty)'), h('span.muted.small', ' on ', nameMembers(value.who, membersOf(value.who, mask))));
  const values = slot.values.filter((value) => meets(value.who, mask));
  return h('div.parameter', h('span.name', withSlots(slot.mark)),
    values.length ? paged(h('div.slot-values'), values, 4, 'value', drawValue) : h('span.muted', 'left out of this page'));
}

function drawVariant(entry, {variant, who, mask}) {
  const shown = membersOf(who, mask);
  const [toggle, list] = entry.variants.length > 1 ? membersToggle(who, shown) : [];
  return h('div.variant', toggle && h('div.variant-head', toggle, h('span.muted', nameMembers(who, shown))), list,
    drawParameters(variant.parameters, entry.both_sides), variant.slots?.map((slot) => drawSlot(slot, mask)),
    variant.ordering && paged(h('ul.steps'), variant.ordering, 12, 'relationship', (text) => h('li', text)));
}

function drawUnfold(entry) {
  const resources = report.entries.filter((other) => other.within?.includes(entry.id)).length;
  return resources && filter.within !== entry && h('button.more.unfold', {click: () => setFilter({within: entry})}, `Show its ${count(resources, 'resource')}`);
}

function drawBody({entry, parts}) {
  const otherCauses = entry.places?.slice(1) ?? [];
  const variants = parts.filter(({variant}) => variant?.parameters.length || variant?.ordering);
  return [
    entry.finding && drawFinding(entry),
    entry.remarks?.map((remark) => h('p', remark)),
    otherCauses.length && h('div.places', h('span.muted.small', 'also from'), otherCauses.map(drawCause)),
    variants.length && paged(h('div'), variants, 3, 'variant', (part) => drawVariant(entry, part)),
    entry.kind === 'class' && drawUnfold(entry),
    entry.remedy && h('p.remedy', h('b', 'Help'), ' ', withCode(entry.remedy)),
    entry.finding && drawRule(entry.finding.rule),
  ];
}

// The view that each card shows.
const viewOfCard = new WeakMap();

// A tick that covers only some of the members is shown as half.
function showTick(card) {
  const view = viewOfCard.get(card);
  const tick = card.querySelector('.tick');
  tick.checked = isReviewed(view);
  tick.indeterminate = !tick.checked && Boolean(ticks.get(view.entry.id));
  card.classList.toggle('done', tick.checked);
}

function drawCard(view) {
  const {entry} = view;
  const shown = shownMembers(view);
  const [toggle, list] = membersToggle(entry.who, shown);
  const tick = h('input.tick', {type: 'checkbox', 'aria-label': 'Reviewed', title: 'Reviewed (x)', change: () => {
    setReviewed(view, tick.checked);
    showTick(card);
  }});
  const spotlight = () => light(shown.length ? maskOfViews([view]) : litByFilter);
  const restore = () => light(litByFilter);
  const badge = h('span.badge.' + (entry.tone ?? entry.kind.replace(' ', '-')), entry.badge ?? entry.kind);
  const card = h('article.card', {tabindex: -1, mouseenter: spotlight, focusin: spotlight, mouseleave: restore, focusout: restore},
    h('div.card-head', tick, badge, h(entry.variants ? 'h3.mono' : 'h3', withSlots(entry.title)), toggle), list, h('div.card-body', drawBody(view)));
  viewOfCard.set(card, view);
  showTick(card);
  return card;
}

// Entries with one cause follow each other, and only the first has the cause above it.
function drawEntry(view, previous) {
  const cause = !view.entry.finding && view.entry.places?.[0];
  const isNewCause = cause && JSON.stringify(cause) !== JSON.stringify(previous?.entry.places?.[0]);
  return h('div', isNewCause && h('div.cause', drawCause(cause)), drawCard(view));
}
