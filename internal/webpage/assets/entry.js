// The page of one entry: what happened, why, how to repeat it, and its trace.

const MAX_BY_HAND = 100; // steps
const SHORT_BY_HAND = 6; // lines

function entryView(page, entry) {
  const { trace } = entry;
  const sources = (trace?.sources ?? page.own).map((i) => page.sources[i]);
  const stepper = trace && new Stepper(entry, sources);
  const byHand = trace?.steps.some((step) => step.perform || step.force) && byHandView(entry);
  const assumptions = trace?.assumptions ?? page.overview?.models.find(({ name }) => name === entry.model)?.assumptions;
  const node = el('article',
    el('div.title', el('h1', entry.id), el(`span.pill.${entry.standing}`, entry.label),
      entry.standing === 'remark' && page.overview && el('span.muted', 'Not promised, so it fails nothing.'),
      entry.standing === 'excused' && el('span.muted', 'It fails nothing, and does not count as proved.')),
    el('div.brief', whatView(entry), whyView(entry, sources), repeatView(page, entry, byHand)),
    trace?.advice && panel('If this is meant', el('p', trace.advice.text), el('div.advice', (trace.advice.lines ?? []).map((line) => el('div', line)))),
    some(trace?.mismatch?.answers) && answersView(trace),
    leftOutNotice(entry.leftOut),
    stepper?.node,
    byHand && !byHand.short && panel('The steps by hand', byHand.list),
    some(assumptions) && panel('What the model assumes', assumptionsView(assumptions)));
  return { node, cursor: stepper };
}

const MEANINGS = {
  proved: 'It holds in every reachable state of the model, under its assumptions.',
  tested: 'It held on every sample. That is not a proof for the values in between.',
  undecided: 'The search ended before this was settled. That is not a pass.',
  unreachable: 'No order of events reaches this goal, so proofs about it would be empty.',
};

function whatView(entry) {
  const ending = entry.trace?.ending;
  const meaning = MEANINGS[entry.label];
  const lead = entry.summary || ending || meaning || (entry.trace ? leadOf(entry) : entry.standing === 'excused' && `It is ${entry.label}.`);
  return panel(entry.trace ? 'What happened' : 'Result',
    el('p.lead', lead),
    [ending, meaning].map((sentence) => sentence && sentence !== lead && el('p', sentence)),
    entry.promise && el('p.muted', el('b', entry.witness ? 'Goal: ' : 'Promise: '), entry.promise),
    (entry.details ?? []).map((detail) => el('p.muted', detail)));
}

// leadOf stands in for the summary of a machine that tells no story.
function leadOf({ trace, standing, witness }) {
  const when = trace.length ? `after the ${trace.length > 1 ? count(trace.length, 'step') : 'step'} below` : 'in the initial state';
  if (standing === 'violated') return `The property does not hold ${when}.`;
  return witness ? `The goal is reached ${when}.` : `A run of ${count(trace.length, 'step')}.`;
}

// answersView sets the design's answer to the last step beside the program's.
function answersView({ length, mismatch }) {
  return panel(length ? `The two answers to step ${number(length)}` : 'The two answers at the start',
    el('table.answers',
      el('tr', el('td'), el('th', 'The design'), el('th', 'The program')),
      mismatch.answers.map(({ name, design, program }) => el(design === program ? 'tr' : 'tr.differs',
        el('th', { scope: 'row' }, design !== program && '≠ ', name), el('td', design), el('td', program)))),
    mismatch.request && el('details', el('summary', 'What the program was sent'), el('code', mismatch.request)),
    el('p.muted', 'The steps and the values below are the design’s.'));
}

function whyView(entry, sources) {
  const cause = entry.trace?.causes?.[0];
  if (some(entry.blame)) return panel('The edit to blame', findingsView(entry.blame, sources));
  if (cause) return panel('Which line', quote(sources, { ...cause, role: 'cause' }), el('p', cause.text));
  return entry.at && panel('Which line', quote(sources, { ...entry.at, role: 'edited' }));
}

function repeatView(page, entry, byHand) {
  const { saved } = entry;
  if (!entry.command && !entry.trace) return null;
  const replay = el('div.replay');
  const save = () => {
    const href = URL.createObjectURL(new Blob([saved.text], { type: 'application/json' }));
    el('a', { href, download: saved.name }).click();
    fill(replay, command(saved.command));
  };
  return el('section.panel.repeat',
    el('div.toolbar', el('h2', entry.trace ? 'How to reproduce it' : 'Check it again'), el('span.spacer'),
      saved && button('Save the trace', save)),
    byHand?.short ? byHand.list : byHand && button('The steps by hand ↓', () => byHand.list.scrollIntoView({ block: 'center' })),
    command(entry.command),
    !page.tool && el('p.muted', 'Replay the trace with the program that recorded it. One made with explore/cli has the command ', el('code', 'trace replay FILE'), '.'),
    entry.unsaved && el('p.muted.unsaved', entry.unsaved),
    replay);
}

// byHandView lists what a tester does. A short list fits beside the summary.
function byHandView({ id, trace }) {
  const steps = trace.steps.slice(0, MAX_BY_HAND);
  const list = el('div',
    el('ol.by-hand', steps.map((step) => el('li', { value: step.n },
      el('a', { href: link(id, step.n) }, step.perform || step.description || step.action),
      step.force && el('div', el('b', 'Force: '), step.force)))),
    steps.length < trace.length && el('p.muted', `${count(trace.length - steps.length, 'more step')}: export the trace as a checklist.`));
  return { list, short: trace.length + steps.filter(({ force }) => force).length <= SHORT_BY_HAND };
}
