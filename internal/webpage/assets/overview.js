// The whole report on one page, and the list that leads to each entry.

const SECTIONS = {
  error: ['Errors', '!'],
  violated: ['Violated', '✕'],
  illegal: ['Illegal', '✕'],
  'outside-assumptions': ['Outside the assumptions', '?'],
  refused: ['Refused', '✕'],
  undecided: ['Undecided', '?'],
  caveat: ['Caveats', '!'],
  empty: ['Legal, but nothing was observed', '!'],
  excused: ['Excused', '–'],
  differs: ['Changed behaviour', '≠'],
  proved: ['Proved', '✓'],
  legal: ['Legal', '✓'],
  tested: ['Tested on samples', '✓'],
  reached: ['Reached', '✓'],
  remark: ['Not promised', 'i'],
};

const icon = (entry) => el(`span.icon.${entry.standing}`, { 'aria-hidden': true }, SECTIONS[entry.standing][1]);

const outcomePill = ({ outcome }) => el(`span.pill.${outcome}`, outcome.replace('-', ' the '));

function sections(page) {
  return Object.entries(SECTIONS)
    .map(([standing, [title]]) => ({ title, entries: page.entries.filter((entry) => entry.standing === standing) }))
    .filter(({ entries }) => some(entries));
}

function navView(page) {
  return el('nav', { 'aria-label': terms.list },
    el('a.home', { href: '#overview' }, page.overview.change ? 'The change' : 'Overview'),
    sections(page).map(({ title, entries }) => [
      el('h3', `${title} · ${number(entries.length)}`),
      entries.map((entry) => el('a', { href: link(entry.id), title: `${entry.id}: ${entry.label}` }, icon(entry), el('span', entry.id))),
    ]));
}

function overviewView(page) {
  const { tally, models = [], vacuity, change } = page.overview;
  const sources = (page.own ?? []).map((i) => page.sources[i]);
  const findings = (title, list) => some(list) && panel(title, findingsView(list, sources));
  const rows = { entries: page.entries.filter(({ omission }) => !omission) };
  const [urgent, others] = [true, false].map((wanted) => sections(rows)
    .filter(({ entries: [first] }) => (first.fails || page.audit || ['caveat', 'excused', 'differs'].includes(first.standing)) === wanted)
    .map(({ title, entries }) => panel(title, entries.map(rowView))));
  return el('article',
    el('div.title', el('h1', page.subject), outcomePill(page)),
    el('p.lead', page.headline),
    change && el('p.muted', tally),
    page.entries.filter(({ omission }) => omission).map(({ label, summary }) => el('section.panel.omission', el('h2', label), el('p', summary))),
    assumingView(models),
    urgent,
    change && [
      (change.blame ?? []).map(({ properties, edits }) => findings(`To blame for ${(properties ?? []).join(', ')}`, edits)),
      findings(`Changed from ${change.base}`, change.edits),
      findings('Accepted weakenings', change.accepted),
      some(change.fixed) && panel('Fixed by the change', el('p', change.fixed.join(', '))),
    ],
    others,
    findings('Never happened', vacuity),
    models.map(modelView));
}

function rowView(entry) {
  return el('a.row', { href: link(entry.id) },
    el('span.name', icon(entry), entry.id), el('span', entry.label), el('span.muted', entry.standing === 'excused' ? entry.details[0] : entry.summary || entry.promise));
}

function findingsView(findings, sources) {
  return findings.map(({ at, message, details }) => el('div.finding',
    at && quote(sources, { ...at, role: 'edited' }),
    el('p', message),
    (details ?? []).map((detail) => el('code.more', detail))));
}

function modelView(model) {
  return panel(`The search of ${model.name}`,
    el('p', model.extent),
    some(model.spread) && el('p', 'Fields with the most values: ',
      model.spread.map(({ field, values }) => `${field} (${number(values)})`).join(', ')));
}

// assumingView sets what the verdicts assume beside them, briefly. It opens on what each means.
function assumingView(models) {
  const assuming = models.filter(({ assumptions }) => some(assumptions));
  return some(assuming) && el('section.panel.assuming', el('h2', 'The assumptions'),
    assuming.map(({ name, assumptions }) => el('details',
      el('summary', models.length > 1 && el('b', `${name}: `), assumptions.map((a) => `${a.name} = ${a.value}`).join(' · ')),
      assumptionsView(assumptions))));
}

function assumptionsView(assumptions) {
  return el('div.assumptions', assumptions.map(({ name, value, meaning }) =>
    [el('code', `${name} = ${value}`), el('span.muted', meaning)]));
}
