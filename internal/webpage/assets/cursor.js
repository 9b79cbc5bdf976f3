// A Cursor moves through the steps of a trace or the calls of a log, from position 0 to last.
//
// A subclass sets this.diagram and calls build. It gives numberAt(position), which is in the
// address; home(), the position to open on; and describe(position), which fills its panels.
class Cursor {
  constructor(entry, last, noun) {
    Object.assign(this, { entry, last, noun });
    this.status = el('span.status', { role: 'status' });
    this.back = button('← Back', () => this.move(-1), `Previous ${noun}`);
    this.next = button('Next →', () => this.move(1), `Next ${noun}`);
    this.slider = el('input', { type: 'range', min: 0, max: last, 'aria-label': noun, oninput: () => this.select(Number(this.slider.value)) });
  }

  build(title, ...panels) {
    this.detail = el('div.detail', panels);
    this.node = el(this.diagram instanceof Chart ? 'div.stepper.beside' : 'div.stepper',
      el('section.panel',
        el('div.toolbar', el('h2', title), this.back, this.next, this.status, this.last > 10 ? this.slider : el('span.spacer'),
          el('span.muted.keys', 'The ← → keys step too'), copyButton('Copy link', () => location.href, `Copy a link to this ${this.noun}`)),
        this.diagram.node),
      this.detail);
  }

  // afterLast returns where Next leads from the last position, if anywhere.
  afterLast() {}

  // open shows the position that an address names, or else home, and reports whether it found the first.
  open(text) {
    const position = Array.from({ length: this.last + 1 }, (_, i) => String(this.numberAt(i))).indexOf(text);
    this.show(position < 0 ? this.home() : position);
    return position >= 0;
  }

  move(by) {
    const around = by === 1 && this.position === this.last && this.afterLast();
    this.select(around || clamp(this.position + by, 0, this.last));
  }

  // choose selects a row that was clicked. Where its details are below the chart, it brings them into sight.
  choose(position) {
    this.select(position);
    if (this.detail.getBoundingClientRect().top > innerHeight - 200) this.node.scrollIntoView();
  }

  // select shows a position and puts it in the address. Browsers refuse to change
  // that as often as a held key repeats, so it follows when the stepping rests.
  select(position) {
    this.show(position);
    const { hash } = location; // one that the reader opens in the meantime stays
    const remember = () => this.node.isConnected && location.hash === hash && history.replaceState(null, '', link(this.entry.id, this.numberAt(this.position)));
    clearTimeout(this.timer);
    if (Date.now() - (this.selectedAt ?? 0) > 300) remember();
    else this.timer = setTimeout(remember, 100);
    this.selectedAt = Date.now();
  }

  show(position) {
    this.position = position;
    this.slider.value = position;
    this.back.disabled = position === 0;
    this.next.disabled = position === this.last && !this.afterLast();
    this.describe(position);
    this.refit();
  }

  // refit draws the diagram for the room that it now has.
  refit() {
    if (this.node.checkVisibility()) this.diagram.select(this.position);
  }
}
