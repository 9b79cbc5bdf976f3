// The frame of the page, its addresses and its keys.

function start() {
  const page = JSON.parse(document.getElementById('data').textContent);
  const main = el('main');
  const nav = page.overview && navView(page);
  let shown = {};

  function route() {
    const address = new URLSearchParams(location.hash.slice(1));
    const entry = chooseEntry(page, address);
    if (!shown.node || shown.entry !== entry) {
      shown = { entry, ...entry ? entryView(page, entry) : { node: overviewView(page) } };
      fill(main, leftOutNotice(page.leftOut), shown.node);
      scrollTo(0, 0);
    } else {
      shown.stepper?.node.scrollIntoView({ block: 'nearest' });
    }
    shown.stepper?.open(parseInt(address.get('step'), 10));
    for (const a of nav?.querySelectorAll('a') ?? []) {
      a.ariaCurrent = a.getAttribute('href') === (entry ? link(entry.id) : '#overview') ? 'page' : null;
    }
    document.body.classList.remove('menu');
  }

  document.getElementById('fallback').replaceWith(headerView(page), el('div.frame', nav, main));
  addEventListener('hashchange', route);
  addEventListener('resize', () => shown.stepper?.timeline.select(shown.stepper.position));
  addEventListener('keydown', (event) => onKey(event, shown.stepper));
  route();
}

// chooseEntry follows the address. Without one it opens the most telling trace,
// if something failed, and otherwise the overview (undefined).
function chooseEntry(page, address) {
  const [first] = page.entries;
  if (!page.overview) return first;
  if (address.has('overview')) return undefined;
  if (address.has('property')) return page.entries.find(({ id }) => id === address.get('property'));
  return first?.fails && first.trace ? first : undefined;
}

function onKey(event, stepper) {
  if (!stepper || event.altKey || event.ctrlKey || event.metaKey) return;
  const step = event.shiftKey ? 100 : 1;
  const moves = { ArrowLeft: -step, ArrowRight: step, Home: -Infinity, End: Infinity };
  if (Object.hasOwn(moves, event.key)) {
    event.preventDefault();
    stepper.move(moves[event.key]);
  }
}

function headerView(page) {
  const flipTheme = () => {
    const root = document.documentElement;
    root.dataset.theme = getComputedStyle(root).colorScheme === 'dark' ? 'light' : 'dark';
  };
  return el('header',
    page.overview && el('button.menu', { type: 'button', onclick: () => document.body.classList.toggle('menu') }, 'Properties'),
    el('span.tool', { title: page.version }, page.tool),
    el('b.subject', page.subject),
    page.outcome && el(`span.pill.${page.outcome}`, page.outcome),
    el('span.headline.muted', { title: page.headline }, page.headline),
    el('span.theme', button('◐', flipTheme, 'Switch between light and dark')));
}
