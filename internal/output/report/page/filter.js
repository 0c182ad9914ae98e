// Which part of the report the reader has asked for.
//
// A filter does not only pick entries. It also narrows each to the members that it picks, so that a card never
// shows or counts a node that was filtered out. The result for one entry is a view:
//   {entry, parts: [{who, variant, mask}]}
// with a part for each variant that is left, or one part without a variant.

// picked is a choice of members, as {label, mask}. within is the entry of a class whose resources are unfolded.
const noFilter = {query: '', kind: '', file: '', picked: null, within: null, hideReviewed: false};
const filter = {...noFilter};

const isFiltered = () => Object.keys(noFilter).some((name) => filter[name] !== noFilter[name]);

const lowered = (words) => words.flat(Infinity).filter(Boolean).join('\n').toLowerCase();

function filesOf(entry) {
  return [entry.places, entry.finding?.flow, entry.finding?.related].flatMap((places) => places ?? []).map((place) => place.file);
}

function textOfEntry(entry) {
  entry.text ??= lowered([
    entry.title, entry.remarks, entry.remedy, entry.finding?.rule, entry.finding?.excerpt, filesOf(entry), entry.places?.map((place) => place.key),
  ]);
  return entry.text;
}

function textOfVariant(variant) {
  variant.text ??= lowered([variant.parameters.map((p) => [p.name, p.old, p.new, p.diff, p.note]), variant.ordering]);
  return variant.text;
}

// A term of the search matches text, and members by their names and labels. The whole name of a node, with or
// without its domain, asks for that node alone, and not for the diffs of other nodes that mention it.
function parseTerm(word) {
  const isNamed = (member) => [member.name, member.name.split('.')[0]].some((name) => name.toLowerCase() === word);
  if (report.members.some(isNamed)) return {word: null, mask: maskOf(isNamed)};
  const hasWord = (member) => lowered([member.name, Object.entries(member.labels ?? {}).map((label) => label.join(':'))]).includes(word);
  return {word, mask: maskOf(hasWord)};
}

// Returns a function that gives the members of a set that pass the pick and the search, for some text: as a mask,
// as null if all do, or as undefined if none does. A term that the text holds lets all members pass.
function newMatcher(terms) {
  const masks = new Map();
  return (who, text, slots = []) => {
    const unmet = terms.filter((term) => !term.word || !text().includes(term.word));
    const maskOfTerm = (term) => {
      const values = slots.flatMap((slot) => slot.values).filter((value) => term.word && value.text.toLowerCase().includes(term.word));
      if (!values.length) return term.mask;
      return maskOfSets(values.map((value) => value.who)).map((bit, index) => bit | term.mask[index]);
    };
    const compute = () => unmet.map(maskOfTerm).reduce(intersect, filter.picked?.mask ?? null);
    const key = unmet.map((term) => terms.indexOf(term)).join();
    if (!slots.length && !masks.has(key)) masks.set(key, compute());
    const mask = slots.length ? compute() : masks.get(key);
    return meets(who, mask) ? mask : undefined;
  };
}

function viewOf(entry, match) {
  const parts = (entry.variants ?? [null]).map((variant) => {
    const who = variant?.who ?? entry.who;
    const text = () => textOfEntry(entry) + '\n' + (variant ? textOfVariant(variant) : '');
    return {who, variant, mask: match(who, text, variant?.slots)};
  });
  return {entry, parts: parts.filter((part) => part.mask !== undefined)};
}

const shownMembers = (view) => [...new Set(view.parts.flatMap((part) => membersOf(part.who, part.mask)))].sort((a, b) => a - b);

// Returns a test of whether an entry is about a file. An error often lies in another file than the edit that
// brings it out, and a change can be put down to another edit, so the nodes that read the file count too.
function isAboutFile(path) {
  const file = report.files.find((candidate) => candidate.path === path);
  const readers = maskOfSets([file?.who ?? 0]);
  const names = (entry) => filesOf(entry).some((name) => name === path || name === file?.old_path);
  const causesChanges = report.entries.some((entry) => entry.section === 'Changes' && names(entry));
  return (entry) => names(entry) || (entry.kind === 'error' || entry.section === 'Changes' && !causesChanges) && meets(entry.who, readers);
}

// The resources of a gained or lost class show only when the reader unfolds it, or looks for something that they match.
const isUnfolded = (entry, terms) => !entry.within || filter.within || filter.kind || terms.some((term) => term.word);

// Applies the filter. It returns the views, the refreshes with their masks, and the members that the filter names.
function applyFilter() {
  const terms = filter.query.toLowerCase().split(/\s+/).filter(Boolean).map(parseTerm);
  const match = newMatcher(terms);
  const isInFile = filter.file ? isAboutFile(filter.file) : () => true;
  const isWithin = (entry) => !filter.within || entry === filter.within || entry.within?.includes(filter.within.id);
  const views = report.entries
    .filter((entry) => (!filter.kind || entry.kind === filter.kind) && isInFile(entry) && isWithin(entry) && isUnfolded(entry, terms))
    .map((entry) => viewOf(entry, match))
    .filter((view) => view.parts.length);
  const named = terms.map((term) => term.mask).reduce(intersect, filter.picked?.mask ?? null);
  return {
    views: views.filter((view) => !filter.hideReviewed || !isReviewed(view)),
    refreshes: matchingRefreshes(views, match),
    named,
  };
}

function maskOfViews(views) {
  const parts = views.flatMap((view) => view.parts);
  const mask = maskOfSets(parts.filter((part) => !part.mask).map((part) => part.who));
  for (const part of parts.filter((candidate) => candidate.mask)) {
    for (const index of membersOf(part.who, part.mask)) mask[index] = 1;
  }
  return mask;
}

// A restart shows if the search finds it, and otherwise for the nodes whose changes are shown.
function matchingRefreshes(views, match) {
  const changed = isFiltered() ? maskOfViews(views.filter((view) => view.entry.section === 'Changes')) : null;
  const isSearchOnly = !filter.kind && !filter.file && !filter.within;
  return report.refreshes.flatMap((refresh) => {
    const found = isSearchOnly ? match(refresh.who, () => lowered([refresh.verb, refresh.resource])) : undefined;
    const mask = found === undefined ? changed : found;
    return meets(refresh.who, mask) ? {...refresh, mask} : [];
  });
}

function pick(label, mask) {
  setFilter({picked: filter.picked?.label === label ? null : {label, mask}});
}

const pickMember = (index) => pick(report.members[index].name, maskOf((_, i) => i === index));
