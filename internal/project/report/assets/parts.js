'use strict';
// What every part of the page uses. Data enters the document only through append, which makes text of a string.

const data = JSON.parse(document.getElementById('data').textContent);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child) node.append(child);
  }
  return node;
}

// el('p.note', 'Hello') is <p class="note">Hello</p>. A child that is false or empty is left out.
function el(selector, ...children) {
  const [tag, ...classes] = selector.split('.');
  return fill(document.createElement(tag), classes.length ? { class: classes.join(' ') } : {}, children);
}

const having = (attributes, node) => fill(node, attributes, []);
const svg = (tag, attributes, ...children) => fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

// stretch places a bar on its track, from and to being shares of the track.
function stretch(node, from, to) {
  node.style.left = `${100 * from}%`;
  node.style.width = `${100 * (to - from)}%`;
  return node;
}

// fold is a <details> that is built when it is first opened.
function fold(selector, summary, build) {
  const details = el(selector, el('summary', summary));
  details.addEventListener('toggle', () => fill(details, {}, [build()]), { once: true });
  return details;
}

const number = (n) => n.toLocaleString('en-US');
const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? '' : 's'}`;
const percent = (rate) => `${(100 * rate).toFixed(1)}%`;
const points = (change) => `${change < 0 ? '−' : '+'}${Math.abs(100 * change).toFixed(1)}`;
const duration = (ms) => (ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`);
const sum = (items, key) => items.reduce((total, item) => total + (item[key] ?? 0), 0);

function dollars(usd, unknown) {
  if (unknown) return usd ? `at least ${dollars(usd)}` : 'cost unknown';
  if (usd > 0 && usd < 0.0001) return '<$0.0001';
  return `$${usd.toFixed(usd >= 1 || usd === 0 ? 2 : 4)}`;
}

// A status is told by a sign and a word, as well as by its colour.
const statuses = {
  passed: ['good', '✓'], better: ['good', '▲'], failed: ['bad', '✕'], worse: ['bad', '▼'],
  mixed: ['warn', '◐'], stale: ['warn', '↻'], error: ['warn', '!'], inconclusive: ['plain', '≈'],
};

function badge(status, text = status === 'error' ? 'could not run' : status) {
  const [tone, sign] = statuses[status];
  return el(`span.badge.${tone}`, `${sign} ${text}`);
}
