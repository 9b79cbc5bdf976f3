// The frame of the page, its addresses and its keys.

function start() {
  const page = JSON.parse(document.getElementById('data').textContent);
  if (page.audit) Object.assign(terms, { entry: 'session', position: 'call', list: 'Sessions' });
  const main = el('main');
  const nav = page.overview && navView(page);
  const astray = el('p.notice.astray', { role: 'alert' });
  let shown = {};

  function showMenu(open) {
    document.body.classList.toggle('menu', open);
    shown.cursor?.refit();
  }

  function route() {
    const address = new URLSearchParams(location.hash.slice(1));
    const entry = chooseEntry(page, address);
    showMenu(false);
    if (!shown.node || shown.entry !== entry) {
      shown = { entry, ...entry ? (page.audit ? sessionView : entryView)(page, entry) : { node: overviewView(page) } };
      fill(main, astray, leftOutNotice(page.leftOut), page.warnings?.map((warning) => el('p.notice', warning)), shown.node);
      scrollTo(0, 0);
    } else {
      shown.cursor?.node.scrollIntoView({ block: 'nearest' });
    }
    const [id, position] = [address.get(terms.entry), address.get(terms.position)];
    const wrongEntry = id !== null && id !== entry?.id;
    const found = shown.cursor?.open(wrongEntry ? null : position);
    fill(astray, wrongEntry ? `The link names the ${terms.entry} “${id}”, which this page does not have.`
      : position !== null && !found && `The link names ${terms.position} “${position}”, which is not shown here.`);
    if (astray.hasChildNodes()) scrollTo(0, 0);
    for (const a of nav?.querySelectorAll('a') ?? []) {
      a.ariaCurrent = a.getAttribute('href') === (entry ? link(entry.id) : '#overview') ? 'page' : null;
    }
  }

  const header = headerView(page, () => showMenu(!document.body.classList.contains('menu')));
  document.getElementById('fallback').replaceWith(header, el('div.frame', nav, main));
  nav?.addEventListener('click', (event) => event.target.closest('a') && showMenu(false)); // the address may stay the same
  addEventListener('hashchange', route);
  addEventListener('resize', () => shown.cursor?.refit());
  addEventListener('keydown', (event) => onKey(event, shown.cursor));
  route();
}

// chooseEntry follows the address. Without one it opens the most telling trace or
// session, if something failed, and otherwise the overview (undefined).
function chooseEntry(page, address) {
  const [first] = page.entries;
  if (!page.overview) return first;
  if (address.has('overview')) return undefined;
  if (address.has(terms.entry)) return page.entries.find(({ id }) => id === address.get(terms.entry));
  return (page.audit ? page.outcome !== 'legal' : first?.fails && first.trace) ? first : undefined;
}

function onKey(event, cursor) {
  if (!cursor || event.altKey || event.ctrlKey || event.metaKey) return;
  const step = event.shiftKey ? 100 : 1;
  const moves = { ArrowLeft: -step, ArrowRight: step, Home: -Infinity, End: Infinity };
  if (Object.hasOwn(moves, event.key)) {
    event.preventDefault();
    cursor.move(moves[event.key]);
  }
}

// themeButton restores the reader's choice, and keeps the next. A sandboxed page has no storage.
function themeButton() {
  const root = document.documentElement;
  const stored = (use) => {
    try {
      use(localStorage, 'modelcheck-theme');
    } catch { /* the choice lasts until a reload */ }
  };
  stored((storage, key) => { root.dataset.theme = storage.getItem(key) ?? ''; });
  return button('◐', () => {
    root.dataset.theme = getComputedStyle(root).colorScheme === 'dark' ? 'light' : 'dark';
    stored((storage, key) => storage.setItem(key, root.dataset.theme));
  }, 'Switch between light and dark');
}

function headerView(page, onMenu) {
  return el('header',
    page.overview && el('button.menu', { type: 'button', onclick: onMenu }, terms.list),
    page.tool && el('span.tool', { title: page.version }, page.tool),
    el('b.subject', page.subject),
    page.outcome && outcomePill(page),
    el('span.headline.muted', { title: page.headline }, page.headline),
    el('span.theme', themeButton()));
}
