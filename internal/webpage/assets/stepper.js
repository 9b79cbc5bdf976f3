// A Stepper shows a trace's timeline, and the state and sources at one step.
class Stepper extends Cursor {
  constructor(entry, sources) {
    const run = new Run(entry);
    super(entry, run.last, 'step');
    Object.assign(this, { run, sources });
    this.sequence = entry.trace.lanes && new Sequence(run, (position) => this.choose(position));
    this.diagram = this.sequence ?? new Timeline(run, (position) => this.select(position));
    this.groups = groupsOf(entry.trace);
    this.stateTitle = el('h2');
    this.state = el('div');
    this.source = el('section.panel.source');
    const hasSource = some(sources) || some(entry.trace.causes) || entry.trace.steps.some(({ notes }) => notes);
    this.build(this.sequence ? 'Messages' : 'Timeline', this.stateSection(), hasSource && this.source);
  }

  numberAt(position) {
    return this.run.columns[position].n;
  }

  // home is the last step, where things have gone wrong.
  home() {
    return this.last;
  }

  afterLast() {
    return this.run.cycle();
  }

  describe(position) {
    const { run } = this;
    const step = run.columns[position];
    fill(this.status, position ? `Step ${number(step.n)} of ${number(run.trace.length)}` : 'The start');
    fill(this.stateTitle, position ? `State after step ${number(step.n)}` : 'State at the start');
    fill(this.state, this.sequence?.stepView(position), stateView(run, this.groups, position));
    fill(this.source, this.sourceBody(step));
  }

  // stateSection returns the state's panel, which stays while its body changes.
  stateSection() {
    const option = (key, label) => {
      const box = el('input', {
        type: 'checkbox', name: key, checked: stateOptions[key],
        onchange: () => {
          stateOptions[key] = box.checked;
          this.show(this.position);
        },
      });
      return el('label.muted', box, ' ', label);
    };
    return el('section.panel.state',
      el('div.toolbar', this.stateTitle, el('span.spacer'),
        this.run.trace.fields.some(({ meaning }) => meaning) && option('meanings', 'explain fields'),
        option('changedOnly', 'only changes')),
      this.state);
  }

  // marks are where the step went. The causes and the blamed edits join in at the
  // end, where they have done their harm; only the first cause stands out.
  marks(step) {
    const notes = step.notes ?? [];
    if (this.position < this.run.last) return notes;
    const edits = (this.entry.blame ?? []).filter(({ at }) => at).map(({ at }) => ({ ...at, role: 'edited' }));
    const causes = (this.run.trace.causes ?? []).map((cause, i) => (i ? cause : { ...cause, role: 'cause' }));
    return [...notes, ...edits, ...causes];
  }

  sourceBody(step) {
    const marks = this.marks(step);
    const homeless = marks.filter(({ file }) => !this.sources.some(({ name }) => name === file));
    return [
      el('div.toolbar', el('h2', step.n ? `Source at step ${number(step.n)}` : 'Source'), el('span.spacer'), legend(marks)),
      step.n > 0 && !step.bare && !some(marks) && el('p.muted', 'No line took part in this step.'),
      sourceView(this.sources, marks),
      homeless.map((mark) => el('p', el('span.place', `${mark.file}:${mark.line} `), mark.text)),
    ];
  }
}
