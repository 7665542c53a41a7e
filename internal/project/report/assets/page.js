// The page as a whole.

function themeButton() {
  const root = document.documentElement;
  const system = matchMedia('(prefers-color-scheme: dark)');
  const isDark = () => (root.dataset.theme ? root.dataset.theme === 'dark' : system.matches);
  const button = el('button.theme');
  const relabel = () => button.replaceChildren(isDark() ? 'Light theme' : 'Dark theme');
  button.addEventListener('click', () => {
    root.dataset.theme = isDark() ? 'light' : 'dark';
    relabel();
  });
  system.addEventListener('change', relabel);
  relabel();
  return button;
}

function facts() {
  if (data.eval) {
    const result = data.eval;
    return [
      result.passed ? 'The gate passes' : 'The gate fails',
      `${count(result.cases, 'case')} × ${count(result.trials, 'trial')} × ${count(result.variants.length, 'variant')}`,
      `${dollars(result.spent + result.spent_earlier, result.variants.some((variant) => variant.cost.unknown))} spent`,
      result.spent_earlier && `${dollars(result.spent_earlier)} of it before this command`,
      result.reused && `${count(result.reused, 'trial')} reused`,
    ];
  }
  if (data.kind === 'trace') return totals(data.conversations[0]);
  const tally = (status) => (data.rows ?? []).filter((row) => row.cells[0].status === status).length;
  return [['failed', 'failed'], ['stale', 'stale'], ['error', 'could not run']].map(([status, word]) =>
    tally(status) && `${number(tally(status))} ${word}`);
}

function editView(edit) {
  const tones = { '+': 'span.good', '-': 'span.bad', '@': 'span.dim' };
  const lines = edit.diff.trimEnd().split('\n');
  // The first two lines of a diff name what is compared.
  if (lines[0].startsWith('--- ')) lines.splice(0, 2, `@@ ${lines[0].slice(4)}, and ${lines[1].slice(4)}`);
  const rest = edit.scenarios.length - 5;
  return el('section.card',
    el('h2', `Changed since ${edit.agent} was recorded`),
    el('pre.diff', lines.map((line) => el(tones[line[0]] ?? 'span', `${line}\n`))),
    el('p.dim', `In ${edit.scenarios.slice(0, 5).join(', ')}${rest > 0 ? ` and ${number(rest)} more` : ''}.`));
}

function edits(all = []) {
  const rest = all.slice(3);
  return [all.slice(0, 3).map(editView), rest.length && fold('details.fold', count(rest.length, 'more change'), () => rest.map(editView))];
}

function oneRun(conversation) {
  return [el('section.card', timeline(conversation)), el('section.card', el('h2', 'Transcript'), linesView(conversation.lines))];
}

function omissions() {
  const said = [
    data.leftOut && `Left out for room: ${count(data.leftOut, 'transcript')}. Cases that regressed, moved or failed were taken first.`,
    data.cut && `Cut short: ${count(data.cut, 'long text')}.`,
  ].filter(Boolean);
  return said.length && el('p.why.warn.omissions', said.join(' '), ' The workspace has them whole.');
}

document.title = `${data.headline} · fruxon`;
document.body.append(el('main',
  el('header.top',
    el('p', el('b', 'fruxon'), ` ${{ eval: 'eval', suite: 'scenarios', trace: 'trace' }[data.kind]} `, el('code.dim', data.eval?.id)),
    themeButton()),
  el(`section.verdict.${data.tone}`,
    el('h1', data.headline), el('p', facts().filter(Boolean).join(' · ')), (data.notes ?? []).map((note) => el('p', note))),
  data.eval && [problems(data.eval), comparisons(data.eval), variants(data.eval)],
  edits(data.edits),
  omissions(),
  data.kind === 'trace' ? oneRun(data.conversations[0]) : data.rows && cases()));
