// A Stepper shows a trace's timeline, and the state and sources at one step.
class Stepper {
  constructor(entry, sources) {
    this.entry = entry;
    this.sources = sources;
    this.run = new Run(entry.trace);
    this.timeline = new Timeline(this.run, entry, (position) => this.select(position));
    this.status = el('span.status', { role: 'status' });
    this.back = button('← Back', () => this.move(-1), 'Previous step');
    this.next = button('Next →', () => this.move(1), 'Next step');
    this.slider = el('input', {
      type: 'range', min: 0, max: this.run.last, 'aria-label': 'Step', oninput: () => this.select(Number(this.slider.value)),
    });
    this.detail = el('div.detail');
    this.node = el('div.stepper',
      el('section.panel',
        el('div.toolbar', el('h2', 'Timeline'), this.back, this.next, this.status,
          this.run.last > 10 ? this.slider : el('span.spacer'),
          el('span.muted.keys', 'Arrow keys step'), copyButton('Copy link', () => location.href, 'Copy a link to this step')),
        this.timeline.node),
      this.detail);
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
    fill(this.detail, this.stateSection(step), this.sourceSection(step));
    this.timeline.select(position);
  }

  stateSection(step) {
    const body = el('div');
    const draw = () => fill(body, stateView(this.run, this.position));
    const box = el('input', {
      type: 'checkbox', checked: stateOptions.changedOnly,
      onchange: () => {
        stateOptions.changedOnly = box.checked;
        draw();
      },
    });
    return el('section.panel.state',
      el('div.toolbar', el('h2', step.n ? `State after step ${number(step.n)}` : 'State at the start'),
        el('span.spacer'), el('label.muted', box, ' only changes')),
      draw());
  }

  // sourceSection marks where the step went. The causes and the blamed edits
  // join in at the end, where they have done their harm.
  sourceSection(step) {
    if (!some(this.sources)) return null;
    const marks = [...step.notes ?? []];
    if (this.position === this.run.last) {
      const edits = (this.entry.blame ?? []).filter(({ at }) => at);
      marks.push(...edits.map(({ at }) => ({ ...at, role: 'edited' })));
      marks.push(...(this.run.trace.causes ?? []).map((cause) => ({ ...cause, role: 'cause' })));
    }
    const homeless = marks.filter(({ file }) => !this.sources.some(({ name }) => name === file));
    return el('section.panel.source',
      el('div.toolbar', el('h2', step.n ? `Source at step ${number(step.n)}` : 'Source'), el('span.spacer'), legend(marks)),
      step.n > 0 && !step.bare && !some(marks) && el('p.muted', 'No line took part in this step.'),
      sourceView(this.sources, marks),
      homeless.map((mark) => el('p', el('span.place', `${mark.file}:${mark.line} `), mark.text)));
  }
}
