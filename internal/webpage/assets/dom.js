// Building elements. Text only ever becomes a text node, never markup.

const HIDDEN = /(?![\t\u200c\u200d])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

// visible spells out characters that would hide or reorder text.
function visible(text) {
  return String(text).replace(HIDDEN, (c) => {
    const hex = c.codePointAt(0).toString(16);
    if (c === '\n') return '\\n';
    if (c === '\r') return '\\r';
    if (c < '\x80') return '\\x' + hex.padStart(2, '0');
    return hex.length > 4 ? '\\U' + hex.padStart(8, '0') : '\\u' + hex.padStart(4, '0');
  });
}

// fill replaces a node's children. Arrays are flattened; false, null, undefined
// and '' are dropped.
function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child instanceof Node) node.append(child);
    else if (child || child === 0) node.append(visible(child));
  }
  return node;
}

// el makes an element from "tag.class.class", optional attributes and children.
function el(spec, ...rest) {
  const [tag, ...classes] = spec.split('.').filter(Boolean);
  const node = document.createElement(tag);
  node.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) node.addEventListener(name.slice(2), value);
    else if (value || value === 0) node.setAttribute(name, visible(value));
  }
  return fill(node, rest);
}

function svg(tag, attributes, ...children) {
  const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return fill(node, children);
}

function button(label, onclick, title) {
  return el('button', { type: 'button', onclick, title, 'aria-label': title }, label);
}

// breakable lets a line end after a bracket or a comma.
const breakable = (text) => text.split(/(?<=[(,])/).map((part) => [part, el('wbr')]);

const some = (list) => Boolean(list?.length);
const number = (n) => n.toLocaleString('en-US');
const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? '' : 's'}`;
const clamp = (n, low, high) => Math.max(low, Math.min(high, n));

// The words of the page's addresses. An audit has others.
const terms = { entry: 'property', position: 'step', list: 'Properties' };

// link returns the address of an entry, or of one position in it.
function link(id, position) {
  return '#' + new URLSearchParams({ [terms.entry]: id, ...position !== undefined && { [terms.position]: position } });
}

// copyButton copies what text returns, and says whether that worked.
function copyButton(label, text, title) {
  const node = button(label, async () => {
    try {
      await navigator.clipboard.writeText(text());
      fill(node, 'Copied');
    } catch {
      prompt('Copy this:', text());
    }
    setTimeout(() => fill(node, label), 1500);
  }, title);
  return node;
}

function command(text) {
  // No line breaks at a hyphen, or between a flag and its value.
  const words = text.split(/((?<! --\S+) )/).map((word) => (word.trim() ? el('span', word) : word));
  return text && el('div.command', copyButton('Copy', () => text, 'Copy the command'), el('code', words));
}

function panel(title, ...children) {
  return el('section.panel', el('h2', title), children);
}

function leftOutNotice(sentences) {
  return some(sentences) && el('p.notice', el('b', 'Shortened to keep this page small. '),
    sentences.join(' '), ' The JSON output has everything.');
}
