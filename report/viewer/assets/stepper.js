// A Stepper shows a trace's timeline, and the state and sources at one step.
class Stepper {
  constructor(entry, sources) {
    this.entry = entry;
    this.sources = sources;
    this.run = new Run(entry);
    this.sequence = entry.trace.lanes && new Sequence(this.run, (position) => this.select(position));
    this.timeline = this.sequence ?? new Timeline(this.run, (position) => this.select(position));
    this.status = el('span.status', { role: 'status' });
    this.back = button('← Back', () => this.move(-1), 'Previous step');
    this.next = button('Next →', () => this.move(1), 'Next step');
    this.slider = el('input', {
      type: 'range', min: 0, max: this.run.last, 'aria-label': 'Step', oninput: () => this.select(Number(this.slider.value)),
    });
    this.groups = groupsOf(entry.trace);
    this.stateTitle = el('h2');
    this.state = el('div');
    this.source = el('section.panel.source');
    const hasSource = some(sources) || some(entry.trace.causes) || entry.trace.steps.some(({ notes }) => notes);
    this.node = el(this.sequence ? 'div.stepper.beside' : 'div.stepper',
      el('section.panel',
        el('div.toolbar', el('h2', this.sequence ? 'Messages' : 'Timeline'), this.back, this.next, this.status,
          this.run.last > 10 ? this.slider : el('span.spacer'),
          el('span.muted.keys', 'The ← → keys step too'), copyButton('Copy link', () => location.href, 'Copy a link to this step')),
        this.timeline.node),
      el('div.detail', this.stateSection(), hasSource && this.source));
  }

  // open shows step n, or the last one, where things have gone wrong.
  open(n) {
    this.show(Number.isInteger(n) ? this.run.position(n) : this.run.last);
  }

  // move goes round a lasso's cycle, and otherwise stops at the ends.
  move(by) {
    const around = by === 1 && this.position === this.run.last && this.run.cycle();
    this.select(around || clamp(this.position + by, 0, this.run.last));
  }

  // select shows a column and puts it in the address. Browsers refuse to change
  // that as often as a held key repeats, so it follows when the stepping rests.
  select(position) {
    this.show(position);
    const remember = () => this.node.isConnected && history.replaceState(null, '', link(this.entry.id, this.run.columns[this.position].n));
    clearTimeout(this.timer);
    if (Date.now() - (this.selectedAt ?? 0) > 300) remember();
    else this.timer = setTimeout(remember, 100);
    this.selectedAt = Date.now();
  }

  show(position) {
    const { run } = this;
    const step = run.columns[position];
    this.position = position;
    this.slider.value = position;
    this.back.disabled = position === 0;
    this.next.disabled = position === run.last && !run.cycle();
    fill(this.status, position ? `Step ${number(step.n)} of ${number(run.trace.length)}` : 'The start');
    fill(this.stateTitle, position ? `State after step ${number(step.n)}` : 'State at the start');
    fill(this.state, this.sequence?.stepView(position), stateView(run, this.groups, position));
    fill(this.source, this.sourceBody(step));
    this.timeline.select(position);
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
