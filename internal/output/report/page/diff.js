// Parameters and line diffs.

// Marks the words between what a line and its counterpart start and end with.
function marked(text, other) {
  if (other === undefined) return text;
  const [words, others] = [text, other].map((line) => line.match(/\w+|\W/gu) ?? []);
  const shortest = Math.min(words.length, others.length);
  let start = 0;
  let end = 0;
  while (start < shortest && words[start] === others[start]) start++;
  while (start + end < shortest && words.at(-1 - end) === others.at(-1 - end)) end++;
  const middle = words.slice(start, words.length - end).join('');
  if (!middle || middle === text) return text;
  return [words.slice(0, start).join(''), h('mark', middle), words.slice(words.length - end).join('')];
}

// Numbers the lines of a unified diff, and pairs each removed line with the one that replaces it.
function parseDiff(diff) {
  const rows = [];
  let [before, after] = [0, 0];
  let removed = [];
  for (const line of diff.replace(/\n$/, '').split('\n')) {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    const row = {sign: line[0], text: line.slice(1)};
    if (hunk) [before, after] = [+hunk[1], +hunk[2]];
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
    if (!'+- '.includes(row.sign)) Object.assign(row, {sign: '', text: hunk ? '⋯' : line});
    if (!hunk || rows.length) rows.push(row);
  }
  return rows;
}

const rowClasses = {'+': 'div.row.plus', '-': 'div.row.minus', ' ': 'div.row', '': 'div.row.muted'};

const drawDiff = (diff) => paged(h('div.diff'), parseDiff(diff), 40, 'line', (row) =>
  h(rowClasses[row.sign], h('span.number', `${row.before ?? ''}`), h('span.number', `${row.after ?? ''}`),
    h('span.sign', row.sign), h('span', marked(row.text, row.other))));

function drawParameter(p, bothSides) {
  const name = h('span.name', p.name);
  const note = p.note && h('span.note-text', p.note);
  if (p.diff) return h('div', h('div.parameter', name, note), drawDiff(p.diff));
  if (p.note) return h('div.parameter', name, note);
  if (!bothSides) return h('div.parameter', name, h('code', p.new ?? p.old));
  const side = (tag, text, other) => text === undefined ? h('span.muted', 'not set') : h(tag, marked(text, other));
  return h('div.parameter', name, h('span', side('code.minus', p.old, p.new), ' → ', side('code.plus', p.new, p.old)));
}

const drawParameters = (parameters, bothSides) => paged(h('div'), parameters, 12, 'parameter', (p) => drawParameter(p, bothSides));
