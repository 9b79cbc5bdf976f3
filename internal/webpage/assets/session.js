// The page of one session of an audit: its verdict, and the calls around it.

function sessionView(page, entry) {
  const { timeline, differences } = entry;
  const cursor = some(timeline?.calls) ? new CallCursor(entry) : undefined;
  const culprit = timeline?.calls?.find((call) => call.culprit);
  const node = el('article',
    el('div.title', el('h1', entry.id), el(`span.pill.${entry.standing}`, entry.label)),
    othersNotice(page, entry),
    el('div.brief',
      panel('What happened', el('p.lead', entry.summary.replace(/^no /, 'No ')),
        some(differences) && el('table.answers',
          el('tr', el('td'), el('th', 'Expected'), el('th', 'Seen')),
          differences.map(({ field, expected, seen }) => el('tr.differs', el('th', { scope: 'row' }, field), el('td', expected), el('td', seen)))),
        (entry.details ?? []).map((detail) => el('p.muted', detail))),
      culprit && panel('The call', recordsView(culprit) || el('code', `${callPlace(culprit)}: ${culprit.text}`))),
    cursor?.node,
    !cursor && timeline?.notes?.map((note) => el('p.notice', note)));
  return { node, cursor };
}

// othersNotice names the other sessions that are not legal, since a phone hides their list.
function othersNotice(page, entry) {
  const most = 3;
  const others = page.entries.filter((other) => other !== entry && other.standing !== 'legal');
  return some(others) && el('p.notice.others', entry.standing === 'legal' ? 'But see ' : 'See also ',
    others.slice(0, most).map(({ id, label }, i) => [i > 0 && ', ', el('a', { href: link(id) }, id), ` (${label})`]),
    others.length > most && [' and ', el('a', { href: '#overview' }, `${number(others.length - most)} more`)], '.');
}

function recordsView({ records }) {
  return some(records) && el('div.records', records.map(({ line, text }) => el('div.line', el('span.number', line), el('code', breakable(text)))));
}

function callPlace({ number: n, line, returnLine }) {
  if (!line) return `Call ${number(n)}`;
  return returnLine ? `Lines ${line} and ${returnLine}` : `Line ${line}`;
}

// What the verdict says of its call, by standing.
const CULPRITS = {
  illegal: ['not explained', 'No order of the calls explains this one.'],
  'outside-assumptions': ['outside the assumptions', 'This call leaves the assumptions.'],
  undecided: ['the search stopped here', 'The search stopped at this call.'],
  error: ['the model failed here', 'The model failed at this call.'],
};

class CallCursor extends Cursor {
  constructor(entry) {
    const { calls } = entry.timeline;
    super(entry, calls.length - 1, 'call');
    this.calls = calls;
    this.diagram = new CallChart(entry, (position) => this.choose(position));
    this.panel = el('section.panel.state.call');
    this.build('Calls', this.panel);
  }

  numberAt(position) {
    return this.calls[position].line ?? this.calls[position].number;
  }

  home() {
    const culprit = this.calls.findIndex((call) => call.culprit);
    return culprit < 0 ? this.last : culprit;
  }

  describe(position) {
    const call = this.calls[position];
    const { standing, timeline } = this.entry;
    const final = this.calls.reduce((best, other) => (other.order > best.order ? other : best), { order: 0, state: timeline.start });
    const [stateTitle, state] = call.order ? ['The model after it', call.state] : ['The model where the order ends', call.culprit && final.state];
    fill(this.status, call.line ? `Line ${call.line}` : callPlace(call));
    fill(this.panel,
      el('h2', callPlace(call), call.thread && `, by ${call.thread}`),
      el('code', call.text),
      el('p', call.culprit && el('b', CULPRITS[standing]?.[1], ' '),
        call.order ? `It is number ${number(call.order)} in the order.`
          : call.pending ? 'It never returned, so it may have taken effect at any time after its start, or never.'
            : !call.culprit && final.state && 'The order ends without this call, so nothing is said of it.'),
      state && [el('h3', stateTitle), el('code', state)],
      !call.culprit && recordsView(call));
  }
}

// A CallChart has a row for the start of each call, and a bar past the calls that start before it returns.
class CallChart extends Chart {
  constructor({ timeline: { calls, notes }, standing }, onSelect) {
    super(new Lanes([...new Set(calls.map(({ thread }) => thread))].sort(new Intl.Collator('en', { numeric: true }).compare), 'calls'), calls.length, onSelect);
    Object.assign(this, { calls, standing });
    this.ends = calls.map((call, i) => {
      // Equal times overlap, except within a thread.
      const isAfter = ({ start, thread }) => BigInt(start) > BigInt(call.end) || start === call.end && thread && thread === call.thread;
      let end = i;
      while (end + 1 < calls.length && (call.pending || !isAfter(calls[end + 1]))) end++;
      return end;
    });
    this.node.append(el('p.chart-note.muted', 'A bar lasts from a call to its return. ',
      calls.some(({ order }) => order) && `The numbers give ${['legal', 'empty'].includes(standing) ? 'an order' : 'the longest order'} in which the model explains the calls. `,
      calls.some(({ order }) => order) && calls.some(({ order, culprit }) => !order && !culprit) && 'An empty bar is not in it. ',
      (notes ?? []).join(' ')));
  }

  row(i) {
    const { text, line, number: n, culprit } = this.calls[i];
    const [, name, rest] = text.match(/^(\S*(?= \S+=)|.*)\s*(.*)/s); // fields go on a line of their own
    return el(culprit ? 'button.moment.fault' : 'button.moment', { title: text },
      el('span.action', el('span.muted', line ? `line ${line} ` : `call ${n} `), el('b', name)),
      el('span.words', culprit && [el('span.tag', CULPRITS[this.standing]?.[0]), ' '], rest));
  }

  marks() {
    const half = clamp(this.laneWidth / 2 - 1, 1, 13);
    return this.calls.map((call, i) => {
      if (i >= this.end || this.ends[i] < this.first) return null;
      const x = this.x(this.lanes.of(call.thread));
      const kinds = ['bar', call.culprit ? 'culprit' : !call.order && 'unplaced', call.pending && 'pending', i === this.selected && 'chosen'];
      return svg('g', { class: kinds.filter(Boolean).join(' ') },
        svg('rect', { x: x - half, y: this.y(i) - 16, width: 2 * half, height: this.y(this.ends[i]) - this.y(i) + 32, rx: 6 }),
        svg('text', { x, y: this.y(i) }, call.culprit ? (this.standing === 'illegal' ? '✕' : '!') : call.order));
    });
  }
}
