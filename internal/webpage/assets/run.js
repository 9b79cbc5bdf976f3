// A Run reads a packed trace. Its columns are the start and the steps that the
// page holds; in a shortened trace a column's position is not its step number.
class Run {
  constructor({ trace, fails }) {
    this.fails = fails;
    this.trace = trace;
    this.columns = [{ n: 0, action: '', description: 'The start', before: trace.start }, ...trace.steps];
    this.last = this.columns.length - 1;
  }

  // position returns the column of step n, or the next one that the page holds.
  position(n) {
    let low = 0;
    let high = this.last;
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.columns[middle].n < n) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  // cycle returns the first column of a lasso's cycle, if steps repeat.
  cycle() {
    const { loop, length } = this.trace;
    return loop !== null && loop < length ? this.position(loop + 1) : undefined;
  }

  // isFault reports whether a column is where things have gone wrong.
  isFault(position) {
    return this.fails && position === this.last && this.trace.loop === null;
  }

  // values returns each field's text before and after a column, or null if the
  // page does not hold them. An effect has text only in the step that set it.
  values(position) {
    if (this.columns[position].bare) return null;
    const apply = (state, bindings) => {
      for (const { f, v } of bindings ?? []) state[f] = v;
      return state;
    };
    let from = position;
    while (from > 0 && !this.columns[from].before) from--;
    const state = apply([], this.columns[from].before);
    for (let i = from; i < position; i++) apply(state, this.columns[i].values);
    const before = this.trace.fields.map((field, f) => (field.effect ? undefined : state[f]));
    return { before, after: apply([...before], this.columns[position].values) };
  }
}
