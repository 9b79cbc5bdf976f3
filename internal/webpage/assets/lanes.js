// The lanes of a diagram, and their labels.

const MAX_LANES = 12;

class Lanes {
  // The last lane takes all the actors beyond the limit. alone names a lone lane that has no name.
  constructor(actors, alone) {
    this.places = new Map(actors.map((actor, i) => [actor, Math.min(i, MAX_LANES - 1)]));
    this.names = actors.slice(0, MAX_LANES).map((actor) => actor || (actors.length > 1 ? 'other' : alone));
    if (actors.length > MAX_LANES) this.names[MAX_LANES - 1] = `${actors.length - MAX_LANES + 1} others`;
    this.length = Math.max(this.names.length, 1);
    this.labels = el('div.lanes');
    this.key = el('div.lane-key');
  }

  of(actor) {
    return this.places.get(actor ?? '');
  }

  // fit labels the lanes by name. Names that are cut can read alike, so if one
  // would be, the lanes get letters and a key.
  fit() {
    const letter = (i) => String.fromCharCode(65 + i);
    const label = (text) => fill(this.labels, this.names.map((name, i) => el('div', { title: name }, text(i))));
    label((i) => this.names[i]);
    const cut = [...this.labels.children].some((node) => node.scrollWidth > node.clientWidth);
    if (cut) label(letter);
    fill(this.key, cut && this.names.map((name, i) => el('span', el('b', letter(i)), ' ', name)));
  }
}
