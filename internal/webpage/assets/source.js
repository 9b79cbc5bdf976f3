// Source text, with the part that each piece played marked on it.

// Where marks overlap, the later role shows.
const ROLES = ['ran', 'skipped', 'decided', 'edited', 'cause'];

function linesOf(source) {
  source.lines ??= source.text.replace(/\n$/, '').split(/\r?\n/);
  return source.lines;
}

// markedLine returns a line's text with each mark's columns wrapped.
function markedLine(text, marks) {
  const characters = [...text];
  const owners = [];
  for (const mark of [...marks].sort((a, b) => ROLES.indexOf(a.role) - ROLES.indexOf(b.role))) {
    const end = mark.end_column > mark.column ? Math.min(mark.end_column - 1, characters.length) : characters.length;
    for (let i = Math.max(mark.column - 1, 0); i < end; i++) owners[i] = mark;
  }
  const pieces = [];
  for (let from = 0, to = 1; from < characters.length; to++) {
    if (to < characters.length && owners[to] === owners[from]) continue;
    const [piece, mark] = [characters.slice(from, to).join(''), owners[from]];
    pieces.push(mark ? el(`mark.${roleOf(mark)}`, { title: mark.text }, piece) : piece);
    from = to;
  }
  return pieces;
}

const roleOf = (mark) => (ROLES.includes(mark.role) ? mark.role : 'ran');

const builtinTag = (source) => source?.builtin && !/built.?in/.test(source.name) && el('span.muted', ' built in');

// quote shows one mark by itself: its place, its line and what is said of it.
function quote(sources, mark) {
  const source = sources.find(({ name }) => name === mark.file);
  const line = source && linesOf(source)[mark.line - 1];
  const pieces = line ? markedLine(line, [mark]) : [];
  if (typeof pieces[0] === 'string') pieces[0] = pieces[0].trimStart();
  return el('div.quote',
    el('div.place', `${mark.file}:${mark.line}`, builtinTag(source)),
    line && el('code', pieces));
}

function sourceView(sources, marks) {
  return sources.map((source) => fileView(source, marks.filter(({ file }) => file === source.name)));
}

// fileView shows the marked lines from the start of their statements, and folds the rest.
function fileView(source, marks) {
  const lines = linesOf(source);
  const byLine = new Map();
  for (const mark of marks) byLine.set(mark.line - 1, [...byLine.get(mark.line - 1) ?? [], mark]);
  const open = new Set(lines.length <= 12 ? lines.keys() : []);
  for (const i of [...byLine.keys()].filter((i) => i >= 0 && i < lines.length)) {
    let top = i;
    while (top > 0 && /^\s/.test(lines[top])) top--;
    for (let j = Math.max(top, i - 8); j <= i; j++) open.add(j);
  }

  const row = (i) => {
    const here = byLine.get(i) ?? [];
    return el(some(here) ? 'div.line.marked' : 'div.line', el('span.number', i + 1),
      el('div.text', el(/^\s*#/.test(lines[i]) ? 'code.muted' : 'code', markedLine(lines[i], here)), remarks(lines[i], here)));
  };
  const fold = (from, to) => {
    const node = el('button.fold', {
      type: 'button',
      onclick: () => node.replaceWith(el('div', Array.from({ length: to - from }, (_, i) => row(from + i)))),
    }, `⋯ ${count(to - from, 'line')}`);
    return node;
  };
  const rows = [];
  for (let i = 0; i < lines.length;) {
    const from = i;
    while (i < lines.length && !open.has(i)) i++;
    if (i - from > 1) rows.push(fold(from, i));
    else if (i > from) rows.push(row(from));
    if (i < lines.length) rows.push(row(i++));
  }
  return el('div.file', el('div.place', source.name, builtinTag(source)), rows);
}

// remarks spell out the marks of a line, except for steps that simply ran.
function remarks(line, marks) {
  const said = new Map(marks.filter((mark) => mark.text && mark.role !== 'ran').map((mark) => [mark.text, mark]));
  return [...said.values()].map((mark) => el(`div.said.${roleOf(mark)}`, withoutEcho(line, mark)));
}

// withoutEcho says "this" where a remark repeats the long text that it stands
// under. A remark with quotes is about other text, and stays as it is.
function withoutEcho(line, { column, end_column: end, text }) {
  const marked = [...line].slice(column - 1, end - 1).join('');
  return marked.length > 24 && !text.includes('"') ? text.replace(` ${marked} `, ' this ') : text;
}

function legend(marks) {
  const used = ROLES.filter((role) => marks.some((mark) => mark.role === role));
  return el('span.legend', used.map((role) => el(`mark.${role}`, role)));
}
