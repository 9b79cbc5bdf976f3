// The state at one step: groups of fields side by side, with changes marked.

const SHORT_VALUE = 120; // characters shown without asking
const MANY_FIELDS = 200; // unchanged fields of a group shown without asking

const stateOptions = { changedOnly: false };

function stateView(run, position) {
  const values = run.values(position);
  if (!values) return el('p.notice', 'The values of this step are left out to keep the page small.');
  const fields = run.trace.fields.map((field, f) => ({
    ...field, before: values.before[f], after: values.after[f],
    changed: !field.effect && values.before[f] !== values.after[f],
  }));
  const groups = new Map();
  for (const field of fields.filter((field) => !field.effect)) {
    const name = field.group ?? '';
    if (!groups.has(name)) groups.set(name, []);
    groups.get(name).push(field);
  }
  return [
    position > 0 && fields.some((field) => field.effect) && effectsView(fields),
    el('div.groups', [...groups].map(([name, members]) => groupView(name, members, position > 0))),
  ];
}

function effectsView(fields) {
  const chips = fields.filter((field) => field.effect && field.after !== undefined).map((field) =>
    el('span.effect', { title: field.meaning, 'data-field': field.name },
      field.name, field.after !== 'true' && [' = ', valueView(field.after)]));
  return el('div.effects', el('h3', 'Effects of this step'), some(chips) ? chips : el('span.muted', 'none'));
}

function groupView(name, fields, stepped) {
  const open = fields.filter((field, i) =>
    field.changed || !(stateOptions.changedOnly && stepped) && !field.quiet && i < MANY_FIELDS);
  const rows = el('div', open.map(fieldView));
  const more = open.length < fields.length && button(`${number(fields.length - open.length)} more`, () => {
    fill(rows, fields.map(fieldView));
    more.remove();
  });
  return el('div.group', name && el('h3', name), rows, more);
}

function fieldView(field) {
  const { name, meaning, before, after = '', changed } = field;
  return el(changed ? 'div.field.changed' : 'div.field', { title: meaning, 'data-field': name },
    el('span.name', name),
    el('span.value', changed ? changeView(before ?? '', after) : valueView(after)));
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

// changeView shows "old → new", and of a list or a record only the parts that differ.
function changeView(before, after) {
  const replaced = (old, now) => [old && el('del', valueView(old)), old && now && ' → ', now && el('ins', valueView(now))];
  if (before.length + after.length < 32) return replaced(before, after);
  const tokens = (text) => text.match(/[^\s,:[\]{}]+|./gsu) ?? [];
  const [old, now] = [tokens(before), tokens(after)];
  const runs = old.length === now.length ? pairwise(old, now) : trimmed(old, now);
  if (runs.length > 200) return replaced(before, after);
  return runs.map(([a, b]) => {
    if (a !== b) return replaced(a, b);
    return a.length > 80 ? [a.slice(0, 30), unfolding('', a.slice(30, -30)), a.slice(-30)] : a;
  });
}

// pairwise returns runs of [old, new] text for token lists of one length.
function pairwise(old, now) {
  const runs = [];
  old.forEach((token, i) => {
    const last = runs.at(-1);
    if (last && token === now[i] && last[0] === last[1]) last[0] = last[1] += token;
    else runs.push([token, now[i]]);
  });
  return runs;
}

// trimmed returns the common start, the differing middle and the common end.
function trimmed(old, now) {
  const most = Math.min(old.length, now.length);
  let head = 0;
  let tail = 0;
  while (head < most && old[head] === now[head]) head++;
  while (head + tail < most && old.at(-1 - tail) === now.at(-1 - tail)) tail++;
  const parts = (list) => [list.slice(0, head), list.slice(head, list.length - tail), list.slice(list.length - tail)];
  const [a, b] = [parts(old), parts(now)];
  return a.map((part, i) => [part.join(''), b[i].join('')]);
}
