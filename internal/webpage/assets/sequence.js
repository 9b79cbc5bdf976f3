// The sequence diagram of a trace with messages.

const MAX_ARROWS = 300; // drawn at once

class Sequence extends Chart {
  constructor(run, onSelect) {
    super(new Lanes(run.trace.lanes, 'steps'), run.last + 1, onSelect);
    this.run = run;
    // An arrow leads from row start to row stop, which is that of the step that has it.
    this.arrows = run.columns.flatMap((step, stop) => (step.arrows ?? []).map((arrow) =>
      ({ ...arrow, start: run.position(arrow.sent_at ?? 0), stop })));
    this.sent = Map.groupBy(this.arrows.filter(({ duplicate }) => !duplicate), (arrow) => arrow.sent_at ?? 0);
    this.taken = Map.groupBy(this.arrows.filter(({ fate }) => fate !== 'sent'), ({ stop }) => stop);
    const has = (fate) => this.arrows.some((arrow) => arrow.fate === fate);
    this.node.append(el('p.chart-key.muted',
      has('lost') && el('span', el('b.lost', '✕'), ' lost'),
      has('sent') && el('span', el('b', '○'), ' still in flight at the end'),
      run.trace.loop !== null && el('span', el('b.lost', '↻ '), run.trace.ending)));
  }

  row(i) {
    const { run } = this;
    const step = run.columns[i];
    const taken = (this.taken.get(i) ?? []).map(({ fate, text, duplicate }) =>
      (fate === 'lost' ? `lost: ${text}` : `gets ${duplicate ? 'again ' : ''}${text}`));
    const sent = [...Map.groupBy(this.sent.get(step.n) ?? [], ({ text }) => text).keys()];
    const skipped = i > 0 && step.n - run.columns[i - 1].n - 1;
    return el(`button.moment.${run.isFault(i) ? 'fault' : ''}.${i >= run.cycle() ? 'cycle' : ''}`, { title: step.action },
      el('span.action', i === 0 ? 'Start' : [el('b', number(step.n)), ' ', taken.join(', ') || step.action]),
      el('span.words', skipped > 0 && el('span.tag', `after ${count(skipped, 'step')} left out `),
        some(sent) ? `${i ? 'sends' : 'in flight:'} ${sent.join(', ')}` : i > 0 && step.description));
  }

  marks() {
    const touches = ({ start, stop }) => start === this.selected || stop === this.selected;
    const inSight = this.arrows.filter(({ start, stop }) => start < this.end && stop >= this.first - 1);
    this.dots = this.drawn.filter((i) => i > 0).map((i) => ({ i, lane: this.lanes.of(this.run.columns[i].actor) }))
      .filter(({ lane }) => lane !== undefined).map(({ i, lane }) => ({ i, x: this.x(lane), y: this.y(i) }));
    const dots = this.dots.map(({ i, x, y }) =>
      svg('circle', { cx: x, cy: y, r: i === this.selected ? 7 : 5.5, class: this.run.isFault(i) ? 'dot fault' : 'dot' }));
    // Those of the chosen step come last, and so on top.
    return [inSight.sort((a, b) => touches(a) - touches(b)).slice(-MAX_ARROWS).map((arrow) => this.arrow(arrow, touches(arrow))), dots];
  }

  // arrow draws a message. One that does not arrive ends short of its lane, and one to oneself bows out.
  arrow({ from, to, fate, start, stop }, chosen) {
    const [x1, y1, lane] = [this.x(this.lanes.of(from)), this.y(start), this.x(this.lanes.of(to))];
    const bow = lane === x1 ? this.laneWidth * 0.7 : 0;
    const short = fate === 'delivered' ? 0 : Math.min(14, this.laneWidth / 3);
    const [x2, y2] = [lane + (lane > x1 ? -short : short), this.y(stop) + (fate === 'sent' ? ROW_HEIGHT * 0.45 : 0)];
    const [xMiddle, yMiddle] = [(x1 + x2) / 2 + bow, (y1 + y2) / 2 + this.swerve(x1, y1, x2, y2)];
    const angle = Math.atan2(y2 - yMiddle, x2 - xMiddle) * 180 / Math.PI;
    const tip = {
      delivered: () => svg('path', { class: 'head', d: 'M-6 0l-9 -4v8z', transform: `translate(${x2} ${y2}) rotate(${angle})` }),
      lost: () => svg('path', { class: 'cross', d: `M${x2 - 5} ${y2 - 5}l10 10m0 -10l-10 10` }),
      sent: () => svg('circle', { cx: x2, cy: y2, r: 3.5 }),
    }[fate];
    return svg('g', { class: `message ${fate}${chosen ? ' chosen' : ''}` },
      svg('path', { d: `M${x1} ${y1}Q${xMiddle} ${yMiddle} ${x2} ${y2}` }), tip());
  }

  // swerve returns how far to move a curve's control point up or down, so that it misses the dots of the lanes
  // that it crosses. Through one of them it would read as two messages.
  swerve(x1, y1, x2, y2) {
    const misses = (by) => this.dots.every(({ x, y }) => {
      const t = (x - x1) / (x2 - x1);
      return !(t > 0 && t < 1) || Math.abs(y1 + (y2 - y1) * t + 2 * t * (1 - t) * by - y) > 7 * Math.hypot(1, (y2 - y1) / (x2 - x1));
    });
    return [0, 0.8, -0.8, 1.4, -1.4].map((rows) => rows * ROW_HEIGHT).find(misses) ?? 0;
  }

  // stepView spells out a step and its messages, which a row may cut short.
  stepView(i) {
    const step = this.run.columns[i];
    const stepLink = (row) => button(`step ${number(this.run.columns[row].n)}`, () => this.onSelect(row));
    const line = (arrow, ...words) => el('li', el('code', valueView(arrow.text)), ` from ${arrow.from} to ${arrow.to}: `, words);
    return el('div.exchange',
      i > 0 && [el('code.action', step.action), step.description && el('p', step.description)],
      step.answers < step.n && el('p.tag.answer', `answers step ${number(step.answers)}`),
      el('ul',
        (this.taken.get(i) ?? []).map((arrow) => line(arrow, arrow.fate, arrow.duplicate && ' as a duplicate', ', ',
          arrow.sent_at ? ['sent in ', stepLink(arrow.start)] : 'in flight at the start')),
        (this.sent.get(step.n) ?? []).slice(0, MAX_ARROWS).map((arrow) => line(arrow, i ? 'sent, ' : 'in flight, ',
          arrow.fate === 'sent' ? 'still in flight at the end' : [`${arrow.fate} in `, stepLink(arrow.stop)]))));
  }
}
