// The grid of cases by variants, its filters, and the case that is chosen.

function cellButton(row, cell, column) {
  const said = cell.ran ? `${cell.passes}/${cell.ran}` : undefined;
  const move = { 1: ['good', '▲', 'improved'], '-1': ['bad', '▼', 'regressed'] }[cell.move];
  const label = [
    row.name, data.columns[column], cell.status, said && `${cell.passes} of ${cell.ran} passed`,
    cell.errors && `${cell.errors} could not run`, move?.[2],
  ].filter(Boolean).join(', ');
  return having({ tabindex: -1, 'aria-label': label, title: label },
    el('button.cell', badge(cell.status, said), el(`span.move.${move?.[0] ?? 'plain'}`, move?.[1])));
}

function cases() {
  const noun = data.kind === 'eval' ? 'case' : 'scenario';
  const entries = data.rows.map((row) => {
    const buttons = row.cells.map((cell, column) => cellButton(row, cell, column));
    const line = el('tr', having({ scope: 'row', title: row.name }, el('th', row.name)), buttons.map((button) => el('td', button)));
    return { row, buttons, line, words: `${row.name}\n${row.file}`.toLowerCase() };
  });
  const filters = { All: () => true, Moved: (row) => row.moved, Failing: (row) => row.failing };
  const body = el('tbody');
  const detail = having({ id: 'detail', role: 'region', 'aria-label': `The chosen ${noun}` }, el('div.card.detail'));
  const tally = having({ role: 'status' }, el('p.dim'));
  const search = having({ type: 'search', placeholder: 'Search  /', 'aria-label': `Search the ${noun}s` }, el('input'));
  let filter = data.kind === 'eval' && data.rows.some(filters.Moved) ? 'Moved' : 'All';
  let visible = [];
  let chosen; // Its button is the grid's one stop for Tab.

  function choose(entry, column) {
    if (chosen) having({ tabindex: -1, 'aria-current': false }, chosen.entry.buttons[chosen.column]);
    chosen = entry && { entry, column };
    if (!entry) return detail.replaceChildren(el('p.dim', `No ${noun} matches.`));
    having({ tabindex: 0, 'aria-current': true }, entry.buttons[column]);
    return detail.replaceChildren(...cellDetail(entry.row, entry.row.cells[column]));
  }

  // telling is the column that most needs a look.
  function telling({ cells }) {
    const tests = [(cell) => cell.move < 0, (cell) => cell.move > 0, (cell) => cell.status !== 'passed'];
    return tests.map((test) => cells.findIndex(test)).find((column) => column >= 0) ?? cells.length - 1;
  }

  function refresh() {
    const wanted = search.value.trim().toLowerCase();
    visible = entries.filter((entry) => filters[filter](entry.row) && entry.words.includes(wanted));
    body.replaceChildren();
    fill(body, {}, visible.map((entry) => entry.line));
    tally.textContent = `${number(visible.length)} of ${count(entries.length, noun)}`;
    if (!visible.includes(chosen?.entry)) choose(visible[0], visible[0] && telling(visible[0].row));
  }

  body.addEventListener('click', (event) => {
    const entry = visible.find(({ line }) => line.contains(event.target));
    if (!entry) return;
    const column = entry.buttons.findIndex((button) => button.parentNode.contains(event.target));
    choose(entry, column < 0 ? telling(entry.row) : column);
    entry.buttons[chosen.column].focus();
  });
  body.addEventListener('keydown', (event) => {
    const move = {
      ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1],
      PageUp: [-10, 0], PageDown: [10, 0], Home: [-Infinity, 0], End: [Infinity, 0],
    }[event.key];
    if (!move || event.altKey || event.metaKey) return;
    event.preventDefault();
    const within = (at, length) => Math.max(0, Math.min(at, length - 1));
    choose(visible[within(visible.indexOf(chosen.entry) + move[0], visible.length)], within(chosen.column + move[1], data.columns.length));
    chosen.entry.buttons[chosen.column].focus();
  });
  search.addEventListener('input', refresh);
  document.addEventListener('keydown', (event) => {
    if (event.key !== '/' || event.target === search) return;
    event.preventDefault();
    search.focus();
  });

  const choices = Object.entries(filters).map(([name, test]) => {
    const radio = having({ type: 'radio', name: 'filter', value: name }, el('input'));
    radio.checked = name === filter;
    radio.addEventListener('change', () => {
      filter = name;
      refresh();
    });
    return el('label', radio, `${name} `, el('span.dim', number(data.rows.filter(test).length)));
  });
  refresh();
  const heads = [data.kind === 'eval' ? 'Case' : 'Scenario', ...data.columns].map((name) => having({ title: name }, el('th', name)));
  return el(data.columns.length > 3 ? 'section.cases' : 'section.cases.beside',
    el('div.card.list',
      el('div.controls', having({ role: 'radiogroup', 'aria-label': 'Show' }, el('div.choices', choices)), search),
      el('div.scrolls', el('table.grid', el('thead', el('tr', heads)), body)),
      el('footer', tally, el('p.dim', 'Arrow keys move'))),
    detail);
}
