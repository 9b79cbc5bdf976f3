// The timeline: a lane for each actor, a column for each step. Only the columns
// in sight are drawn, so the length of a trace costs nothing.

const LANE_HEIGHT = 24;
const ARROW_TRACKS = 3;
const LOOP_ROOM = 180; // for a dot with its loop and "stays here forever"

class Timeline {
  constructor(run, onSelect) {
    Object.assign(this, { run, onSelect, selected: 0, width: 160, first: 0, end: 0 });
    this.lanes = new Lanes([...new Set(run.trace.steps.map((step) => step.actor ?? ''))], 'steps');
    this.arrows = this.findArrows();
    this.top = this.arrows.length ? 30 : 8;
    this.bottom = this.top + this.lanes.length * LANE_HEIGHT;
    this.height = this.bottom + (run.trace.loop === null ? 4 : 26);

    this.lanes.labels.style.paddingTop = `${this.top}px`;
    this.strip = el('div.strip');
    this.scroller = el('div.scroller', { onscroll: () => this.draw() }, this.strip);
    this.node = el('div', this.lanes.key, el('div.timeline', this.lanes.labels, this.scroller));
  }

  // findArrows gives requests that wait at the same time different tracks.
  findArrows() {
    const freeAfter = Array(ARROW_TRACKS).fill(-1);
    return this.run.columns.flatMap((step, to) => {
      if (!(step.answers < step.n)) return [];
      const from = this.run.position(step.answers);
      const track = Math.max(freeAfter.findIndex((end) => end <= from), 0);
      freeAfter[track] = to;
      return [{ from, to, track }];
    });
  }

  // select marks a column and brings it into sight. It also measures, so call it
  // again when the window changes.
  select(position) {
    this.lanes.fit();
    const room = this.scroller.clientWidth;
    this.selected = position;
    this.startWidth = this.run.last ? 64 : LOOP_ROOM;
    this.width = clamp(Math.floor((room - this.startWidth) / Math.max(this.run.last, 1)), this.run.trace.loop === null ? 148 : LOOP_ROOM, 340);
    this.strip.style.width = `${this.left(this.run.last + 1)}px`;
    const margin = clamp((room - this.width) / 2, 0, this.width);
    this.scroller.scrollLeft = clamp(this.scroller.scrollLeft,
      this.left(position + 1) + margin - room, this.left(position) - margin);
    this.draw(true);
  }

  left(position) {
    return position === 0 ? 0 : this.startWidth + (position - 1) * this.width;
  }

  // x is relative to the first column drawn, and never far outside those drawn.
  x(position) {
    return this.left(clamp(position, this.first - 1, this.end)) - this.left(this.first) + 22;
  }

  y(position) {
    const lane = position === 0 ? (this.lanes.length - 1) / 2 : this.lanes.of(this.run.columns[position].actor);
    return this.top + (lane + 0.5) * LANE_HEIGHT;
  }

  draw(always) {
    const { scrollLeft, clientWidth } = this.scroller;
    const first = Math.max(Math.floor(scrollLeft / this.width) - 2, 0);
    const end = Math.min(first + Math.ceil(clientWidth / this.width) + 6, this.run.last + 1);
    if (!always && first === this.first && end === this.end) return;
    Object.assign(this, { first, end });
    const positions = Array.from({ length: end - first }, (_, i) => first + i);
    const hadFocus = this.strip.contains(document.activeElement);
    const shown = el('div.shown', positions.map((position) => this.column(position)), this.drawing(positions));
    shown.style.marginLeft = `${this.left(first)}px`;
    fill(this.strip, shown);
    if (hadFocus) shown.querySelector('[aria-current]')?.focus({ preventScroll: true });
  }

  column(position) {
    const step = this.run.columns[position];
    const skipped = position > 0 && step.n - this.run.columns[position - 1].n - 1;
    const current = position === this.selected;
    const node = el('button.column', {
      type: 'button', onclick: () => this.onSelect(position), title: step.description,
      'aria-current': current && 'step', tabindex: current ? 0 : -1,
    },
    position === 0 ? el('span.words', 'Start') : [
      skipped > 0 && el('span.tag', `after ${count(skipped, 'step')} left out`),
      el('span.action', el('b', number(step.n)), ' ', breakable(step.action)),
      step.description && el('span.words', step.description),
      step.answers < step.n && el('span.tag.answer', `answers step ${number(step.answers)}`),
    ]);
    node.classList.toggle('fault', this.run.isFault(position));
    node.classList.toggle('cycle', position >= this.run.cycle());
    node.style.width = `${position === 0 ? this.startWidth : this.width}px`;
    node.style.paddingTop = `${this.height + 4}px`;
    return node;
  }

  drawing(positions) {
    const width = this.left(this.end) - this.left(this.first);
    const path = (kind, d) => svg('path', { class: kind, d });
    const lanes = Array.from({ length: this.lanes.length }, (_, i) => `M0 ${this.top + (i + 0.5) * LANE_HEIGHT}H${width}`);
    const inSight = this.arrows.filter(({ from, to }) => from < this.end && to >= this.first);
    return svg('svg', { width, height: this.height, 'aria-hidden': true },
      path('lane', lanes.join('')),
      path('route', positions.map((p, i) => `${i ? 'L' : 'M'}${this.x(p)} ${this.y(p)}`).join('')),
      inSight.slice(0, 100).map(({ from, to, track }) => this.arrow('answer', from, to, this.top - 8 - track * 7, -1)),
      this.loop(),
      positions.map((p) => svg('circle', {
        cx: this.x(p), cy: this.y(p), r: p === this.selected ? 7.5 : 5.5,
        class: ['dot', p === 0 && 'start', this.run.isFault(p) && 'fault', p === this.selected && 'selected'].filter(Boolean).join(' '),
      })));
  }

  // arrow leads from one dot to another along a level above them (side -1) or below (1).
  arrow(kind, from, to, level, side, detour = 0) {
    const [x1, y1, x2, y2] = [this.x(from), this.y(from), this.x(to), this.y(to) + side * 9];
    const bend = to > from ? 6 : -6;
    const out = detour ? `M${x1} ${y1}h${detour - 6}q6 0 6 6` : `M${x1} ${y1}`;
    const line = `${out}V${level - side * 6}q0 ${side * 6} ${bend} ${side * 6}H${x2 - bend}q${bend} 0 ${bend} ${-side * 6}V${y2}`;
    return svg('g', { class: `arrow ${kind}` },
      svg('path', { d: line }), svg('path', { class: 'head', d: `M${x2} ${y2}l-4.5 ${side * 7}h9z` }));
  }

  loop() {
    const { run } = this;
    if (run.trace.loop === null) return null;
    const cycle = run.cycle();
    const words = cycle === undefined ? 'stays here forever' : 'forever';
    return [
      this.arrow('loop', run.last, cycle ?? run.last, this.bottom + 14, 1, 24),
      svg('text', { class: 'loop', x: this.x(run.last) + 30, y: this.bottom + 14 }, words),
    ];
  }
}
