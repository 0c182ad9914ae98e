// Parameters and line diffs.

// Marks the words between what a line and its counterpart start and end with.
function marked(text, other) {
  if (other === undefined) return text;
  const [words, others] = [text, other].map((line) => line.match(/«\w+»|\w+|\W/gu) ?? []);
  const shortest = Math.min(words.length, others.length);
  let start = 0;
  let end = 0;
  while (start < shortest && words[start] === others[start]) start++;
  while (start + end < shortest && words.at(-1 - end) === others.at(-1 - end)) end++;
  const middle = words.slice(start, words.length - end).join('');
  if (!middle || middle === text) return text;
  return [words.slice(0, start).join(''), h('mark', withSlots(middle)), words.slice(words.length - end).join('')];
}

// Numbers the lines of a unified diff, and pairs each removed line with the one that replaces it.
function parseDiff(diff) {
  const rows = [];
  let [before, after] = [0, 0];
  let removed = [];
  for (const line of diff.replace(/\n$/, '').split('\n')) {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    const row = {sign: line[0], text: line.slice(1)};
    // A hunk that is at other lines on other nodes has no numbers.
    const isHeader = line.startsWith('@@');
    if (isHeader) [before, after] = [Number(hunk?.[1]), Number(hunk?.[2])];
    if (row.sign === '-' || row.sign === ' ') row.before = before++;
    if (row.sign === '+' || row.sign === ' ') row.after = after++;
    if (row.sign === '-') {
      removed.push(row);
    } else if (row.sign === '+' && removed.length) {
      const old = removed.shift();
      [row.other, old.other] = [old.text, row.text];
    } else {
      removed = [];
    }
    if (!'+- '.includes(row.sign)) Object.assign(row, {sign: '', text: isHeader ? '⋯' : line});
    if (!isHeader || rows.length) rows.push(row);
  }
  return rows;
}

// Sets off the marks, such as «1», that stand for each node's own value.
const withSlots = (content) => [content].flat().map((part) =>
  typeof part === 'string' ? part.split(/(«\w+»)/).map((text, i) => i % 2 ? h('span.slot', text) : text) : part);

// What the Go package diff puts in the place of a line of context that the nodes do not share.
const differsByNode = '(differs by node)';

const rowClasses = {'+': 'div.row.plus', '-': 'div.row.minus', ' ': 'div.row', '': 'div.row.muted'};

const drawDiff = (diff) => paged(h('div.diff'), parseDiff(diff), 40, 'line', (row) =>
  h(rowClasses[row.sign], h('span.number', `${row.before || ''}`), h('span.number', `${row.after || ''}`),
    h('span.sign', row.sign),
    row.sign === ' ' && row.text === differsByNode ? h('i.muted', row.text) : h('span', withSlots(marked(row.text, row.other)))));

function drawParameter(p, bothSides) {
  const name = h('span.name', p.name);
  const note = p.note && h('span.note-text', p.note);
  if (p.diff) return h('div', h('div.parameter', name, note), drawDiff(p.diff));
  if (!p.old && !p.new) return h('div.parameter', name, note);
  if (!bothSides && !(p.old && p.new)) return h('div.parameter', name, h('code', withSlots(p.new ?? p.old)), note);
  const side = (tag, text, other) => text === undefined ? h('span.muted', 'not set') : h(tag, withSlots(marked(text, other)));
  return h('div.parameter', name, h('span', side('code.minus', p.old, p.new), ' → ', side('code.plus', p.new, p.old)), note);
}

const drawParameters = (parameters, bothSides) => paged(h('div'), parameters, 12, 'parameter', (p) => drawParameter(p, bothSides));
