// The keyboard.

function switchTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme ? root.dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  root.dataset.theme = isDark ? 'light' : 'dark';
  remember('theme', root.dataset.theme);
}

const currentCard = () => document.activeElement.closest('.card');

function moveBy(step) {
  const cards = () => [...document.querySelectorAll('.card')];
  const card = currentCard();
  const more = card?.parentElement.nextSibling;
  if (step > 0 && more?.matches('.more')) more.click();
  const next = cards()[card ? cards().indexOf(card) + step : 0] ?? card;
  if (!next) return;
  next.focus({preventScroll: true});
  // 'nearest' would show the foot of a card that is taller than the window, when coming from below.
  const isTall = next.parentElement.offsetHeight > innerHeight / 2;
  next.parentElement.scrollIntoView({block: isTall ? 'start' : 'nearest'});
}

function startSearch() {
  rememberPlace();
  byId('search').focus();
}

const keys = new Map([
  ['j', () => moveBy(1)],
  ['k', () => moveBy(-1)],
  ['x', () => currentCard()?.querySelector('.tick').click()],
  ['n', () => currentCard()?.querySelector('.nodes')?.click()],
  ['/', startSearch],
  ['m', () => document.querySelector('#map svg')?.focus()],
  ['t', switchTheme],
  ['?', () => byId('keys').showModal()],
  ['Escape', () => {
    if (!currentCard()) document.activeElement.blur();
    clearFilters();
  }],
]);

function listenToKeys() {
  document.addEventListener('keydown', (event) => {
    const typing = event.target.matches('#search, select') && event.key !== 'Escape';
    if (typing || event.ctrlKey || event.metaKey || event.altKey || byId('keys').open || !keys.has(event.key)) return;
    event.preventDefault();
    keys.get(event.key)();
  });
  byId('search').addEventListener('keydown', (event) => event.key === 'Enter' && moveBy(1));
  byId('theme').addEventListener('click', switchTheme);
  byId('show-keys').addEventListener('click', keys.get('?'));
  byId('hide-keys').addEventListener('click', () => byId('keys').close());
}
