// The state at one step: groups of fields side by side, with changes marked.

const SHORT_VALUE = 240; // characters shown without asking
const FEW_FIELDS = 12; // quiet fields fill a group up to this many rows
const MANY_FIELDS = 200; // unchanged fields of a group shown without asking

// The reader's choices, which hold for every trace.
const stateOptions = { changedOnly: false, meanings: false };

// groupsOf sorts a trace's fields into groups, and picks the rows to show. The
// pick is the same at every step, so that rows stay put while stepping.
function groupsOf(trace) {
  const changing = new Set(trace.steps.flatMap((step) => (step.values ?? []).map(({ f }) => f)));
  const members = new Map();
  trace.fields.forEach((field, f) => {
    if (field.effect) return;
    const name = field.group ?? '';
    if (!members.has(name)) members.set(name, []);
    members.get(name).push(f);
  });
  return [...members].map(([name, all]) => {
    const usual = new Set(all.filter((f) => changing.has(f) || !trace.fields[f].quiet).slice(0, MANY_FIELDS));
    const rows = Math.max(usual.size, FEW_FIELDS);
    for (const f of all) if (usual.size < rows || all.length === rows + 1) usual.add(f); // "1 more" would save nothing
    return { name, all, usual };
  });
}

function stateView(run, groups, position) {
  const values = run.values(position);
  if (!values) return el('p.notice', 'The values of this step are left out to keep the page small.');
  const changes = new Map(run.columns[position].values?.map((binding) => [binding.f, binding]));
  const fields = run.trace.fields.map((field, f) => ({
    ...field, before: values.before[f], after: values.after[f],
    change: !field.effect && changes.get(f),
  }));
  return [
    fields.some((field) => field.effect) && effectsView(fields),
    el('div.groups', groups.map((group) => groupView(group, fields, stateOptions.changedOnly && position > 0))),
  ];
}

function effectsView(fields) {
  const chips = fields.filter((field) => field.effect && field.after !== undefined).map((field) =>
    el('span.effect', { title: field.meaning, 'data-field': field.name },
      field.name, field.after !== 'true' && [' = ', valueView(field.after)], meaningView(field)));
  return el('div.effects', el('h3', 'Effects of this step'), some(chips) ? chips : el('span.muted', 'none'));
}

function groupView(group, fields, changedOnly) {
  const rowsOf = (list) => list.map((f) => fieldView(fields[f]));
  const open = group.all.filter((f) => fields[f].change || !changedOnly && group.usual.has(f));
  const rows = el('div', rowsOf(open));
  const more = open.length < group.all.length && button(`${number(group.all.length - open.length)} more`, () => {
    group.usual = new Set(group.all);
    fill(rows, rowsOf(group.all));
    more.remove();
  });
  return el('div.group', group.name && el('h3', group.name), rows, more);
}

const meaningView = ({ meaning }) => stateOptions.meanings && meaning && el('span.meaning', meaning);

function fieldView(field) {
  const { name, meaning, after = '', change, quiet } = field;
  return el(`div.field.${change ? 'changed' : ''}.${quiet ? 'quiet' : ''}`, { title: meaning, 'data-field': name },
    el('span.name', name),
    change ? changeView(field) : el(after.length > 40 ? 'span.value.long' : 'span.value', valueView(after)),
    meaningView(field));
}

// unfolding shows short, and long in its place when asked.
function unfolding(short, long) {
  const node = el('span', short, button('…', () => fill(node, long), 'Show all of it'));
  return node;
}

function valueView(text) {
  if (text.length > SHORT_VALUE) return unfolding(text.slice(0, SHORT_VALUE), text);
  return el(text === 'false' ? 'span.muted' : 'span', text);
}

// changeView shows "old → new", or the parts that changed over the new value.
function changeView({ before = '', after = '', change: { parts, more } }) {
  if (!parts) return el('span.value', el('del', valueView(before)), ' → ', el('ins', valueView(after)));
  return [
    el('div.parts',
      parts.map(({ lead, result, gone }) => el('div.part', valueView(lead), el(gone ? 'del.gone' : 'ins', valueView(result)))),
      more && el('div.muted', `and ${count(more, 'more change')}`)),
    el('span.value.long.muted', valueView(after)),
  ];
}
