// A Chart has time running down: lanes on the left, and a row of words beside each
// moment. Only the rows in sight are drawn, so its length costs nothing.

const ROW_HEIGHT = 44;

class Chart {
  // A subclass gives row(i), a button, and marks(), the shapes on the rows from this.first to this.end.
  constructor(lanes, length, onSelect) {
    Object.assign(this, { lanes, length, onSelect, selected: 0, first: 0, end: 0 });
    this.strip = el('div');
    this.strip.style.height = `${length * ROW_HEIGHT}px`;
    this.scroller = el('div.rows', { onscroll: () => this.draw() }, this.strip);
    this.node = el('div.chart', lanes.key, lanes.labels, this.scroller);
  }

  // select marks a row and brings it into sight. It also measures, so call it
  // again when the window changes.
  select(i) {
    const { scroller, lanes } = this;
    const wanted = Math.max(84, ...lanes.names.map((name) => 12 + 7.5 * name.length));
    this.laneWidth = Math.floor(Math.min(wanted, 120, scroller.clientWidth * 0.45 / lanes.length));
    this.node.style.setProperty('--lane', `${this.laneWidth}px`);
    lanes.fit();
    // Beside its details it ends with the first screen. Above them it leaves them room.
    const below = innerHeight - (scroller.getBoundingClientRect().top + scrollY) - 70;
    scroller.style.maxHeight = `${Math.max(6 * ROW_HEIGHT, innerWidth > 860 ? below : innerHeight * 0.42)}px`;
    this.selected = i;
    const margin = Math.min(2 * ROW_HEIGHT, scroller.clientHeight / 4);
    scroller.scrollTop = clamp(scroller.scrollTop, (i + 1) * ROW_HEIGHT + margin - scroller.clientHeight, i * ROW_HEIGHT - margin);
    this.draw(true);
  }

  x(lane) {
    return (lane + 0.5) * this.laneWidth;
  }

  // y is relative to the first row drawn, and never far outside those drawn.
  y(i) {
    return (clamp(i, this.first - 200, this.end + 200) - this.first + 0.5) * ROW_HEIGHT;
  }

  draw(always) {
    const first = Math.max(Math.floor(this.scroller.scrollTop / ROW_HEIGHT) - 4, 0);
    const end = Math.min(first + Math.ceil(this.scroller.clientHeight / ROW_HEIGHT) + 8, this.length);
    if (!always && first === this.first && end === this.end) return;
    Object.assign(this, { first, end, drawn: Array.from({ length: end - first }, (_, i) => first + i) });
    const [width, height] = [this.lanes.length * this.laneWidth, (end - first) * ROW_HEIGHT];
    const rows = this.drawn.map((i) => {
      const node = this.row(i);
      Object.assign(node, { type: 'button', onclick: () => this.onSelect(i), tabIndex: i === this.selected ? 0 : -1 });
      node.ariaCurrent = i === this.selected ? 'step' : null;
      Object.assign(node.style, { height: `${ROW_HEIGHT}px`, paddingLeft: `${width + 8}px` });
      return node;
    });
    const lines = svg('path', { class: 'lane', d: this.lanes.names.map((_, lane) => `M${this.x(lane)} 0V${height}`).join('') });
    const hadFocus = this.strip.contains(document.activeElement);
    const shown = el('div.shown', rows, svg('svg', { width: width + 8, height, 'aria-hidden': true }, lines, this.marks()));
    shown.style.top = `${first * ROW_HEIGHT}px`;
    fill(this.strip, shown);
    if (hadFocus) shown.querySelector('[aria-current]')?.focus({ preventScroll: true });
  }
}
