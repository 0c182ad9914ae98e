// Building elements. Text from the report only ever becomes text nodes and attribute values.

const byId = (id) => document.getElementById(id);

const count = (n, noun) => `${n.toLocaleString('en')} ${noun}${n === 1 ? '' : 's'}`;

// Spells out the characters that would hide or reverse the text around them.
const visible = (text) =>
  text.replace(/[^\P{Cc}\t\n]|\p{Cf}/gu, (c) => '\\u' + c.codePointAt(0).toString(16).padStart(4, '0'));

// Writes the parts of a text that stand between backticks as code.
const withCode = (text) => text.split(/`([^`]+)`/).map((part, i) => i % 2 ? h('code', part) : part);

// Replaces the children of an element. Lists are flattened, and what is false or empty is left out.
function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child) element.append(typeof child === 'string' ? visible(child) : child);
  }
  return element;
}

function build(element, classes, children) {
  if (classes.length) element.setAttribute('class', classes.join(' ').trim());
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  return fill(element, children);
}

// h('a.b.c', {attributes and listeners}, ...children) makes an element a with the classes b and c.
function h(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  return build(document.createElement(tag), classes, children);
}

function svg(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  return build(document.createElementNS('http://www.w3.org/2000/svg', tag), classes, children);
}

// Draws the first items of a list into a container, with a button for the next ones, so that the
// size of the page does not follow the size of the report.
function paged(container, items, size, noun, draw) {
  let shown = 0;
  const more = h('button.more', {click: () => {
    const [first] = addPage();
    if (!more.isConnected && first.tabIndex < 0) first.tabIndex = -1;
    first.focus({preventScroll: true});
  }});
  function addPage() {
    const page = items.slice(shown, shown + size).map((item, i) => draw(item, items[shown + i - 1]));
    shown += page.length;
    size *= 2;
    more.remove();
    container.append(...page);
    if (shown < items.length) container.append(fill(more, `Show more (${count(items.length - shown, noun)} left)`));
    return page;
  }
  addPage();
  return container;
}

// If a page that was opened from a file uses storage before Chromium's main process has taken note of the page, it gets
// one that is empty and never saved. Any answer from that process shows that it has.
const storageIsReady = navigator.locks?.query().catch(() => {});

// Storage can be forbidden, as in a CI server's sandboxed frame. Ticks then last until the page is closed.
function remember(key, value) {
  try {
    if (value) localStorage.setItem('puppet-impact:' + key, value);
    else localStorage.removeItem('puppet-impact:' + key);
  } catch {
    // Nothing is lost but the memory.
  }
}

function recall(key) {
  try {
    return localStorage.getItem('puppet-impact:' + key);
  } catch {
    return null;
  }
}
