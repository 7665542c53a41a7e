// An eval's comparisons, its plot and its table of variants.

const series = (index) => `series${index % 6}`;
const hasRun = (variant) => variant.passes + variant.failures > 0;

function comparisonCard(comparison, reach) {
  const [low, high] = comparison.interval;
  const at = (change) => (change + reach) / (2 * reach);
  const title = el('h3', comparison.variant, el('span.dim', ` against ${comparison.baseline}`));
  if (comparison.cases === 0) return el('article.card', title, el('p.dim', 'No case ran under both.'));
  const detectable = comparison.detectable >= 1
    ? 'These cases are too few to detect any change.'
    : `This suite can detect a change of about ${count(Number((100 * comparison.detectable).toPrecision(2)), 'point')}.`;
  return el(`article.card.comparison.${statuses[comparison.verdict][0]}`,
    el('header', title, badge(comparison.verdict)),
    el('div.measure',
      el('p.figure', points(comparison.difference), el('small', ' points')),
      el('div.range', el('i.zero'), stretch(el('i.interval'), at(low), at(high)),
        stretch(el('i.point'), at(comparison.difference), at(comparison.difference)))),
    el('p.dim', `95% interval ${points(low)} to ${points(high)} · ${number(comparison.improved)} improved, `,
      `${number(comparison.regressed)} regressed. ${detectable}`));
}

function comparisons(result) {
  const reach = 1.1 * Math.max(0.05, ...result.comparisons.flatMap((one) => one.interval.map(Math.abs)));
  return result.comparisons.length > 0 && el('div.cards', result.comparisons.map((one) => comparisonCard(one, reach)));
}

// roundStep is the least of 1, 2 and 5 times a power of ten that is no less than rough.
function roundStep(rough) {
  const power = 10 ** Math.floor(Math.log10(rough));
  return power * [1, 2, 5, 10].find((times) => times * power >= rough);
}

function plot(variants) {
  const [width, height, left, right, top, bottom] = [560, 210, 44, 24, 12, 42];
  const dearest = Math.max(...variants.map((variant) => variant.cost.per_trial));
  const step = dearest > 0 ? roundStep(dearest * 1.25 / 5) : 0.001;
  const ticks = Math.max(1, Math.ceil(dearest * 1.25 / step));
  const x = (usd) => left + (width - left - right) * usd / (step * ticks);
  const lowest = Math.min(1, ...variants.filter(hasRun).map((variant) => variant.interval[0]));
  const floor = [0.96, 0.8, 0.6].find((rate) => rate <= lowest) ?? 0;
  const y = (rate) => top + (height - top - bottom) * (1 - rate) / (1 - floor);
  const label = (text, px, py, anchor) => svg('text', { x: px, y: py, 'text-anchor': anchor }, text);
  const decimals = Math.max(0, -Math.floor(Math.log10(step)));
  const placed = [];
  const marks = variants.map((variant, index) => {
    if (!hasRun(variant)) return null;
    // Variants of one cost stand next to each other, and their names one above the other.
    let px = x(variant.cost.per_trial);
    let py = Math.min(y(variant.pass_rate) + 4, y(floor) - 4);
    while (placed.some((other) => Math.abs(other.px - px) < 8)) px += 10;
    const direction = variant.pass_rate > (1 + floor) / 2 ? 1 : -1;
    while (placed.some((other) => Math.abs(other.px - px) < 110 && Math.abs(other.py - py) < 14)) py += 14 * direction;
    placed.push({ px, py });
    const [low, high] = variant.interval.map(y);
    const name = variant.name.length > 22 ? `${variant.name.slice(0, 21)}…` : variant.name;
    const crowded = variants.some((other, at) => {
      const gap = x(other.cost.per_trial) - x(variant.cost.per_trial);
      return gap < 70 && (gap > 0 || gap === 0 && at > index);
    });
    const leftwards = px > width - 150 || crowded && px > left + 100;
    return svg('g', { class: `mark ${series(index)}` },
      svg('title', {}, `${variant.name}: ${percent(variant.pass_rate)}${basis(variant) && ` (${basis(variant)})`}, `
        + dollars(variant.cost.per_trial, variant.cost.unknown)),
      svg('path', { d: `M${px} ${low}V${high}M${px - 4} ${low}h8M${px - 4} ${high}h8` }),
      svg('circle', { cx: px, cy: y(variant.pass_rate), r: 5, class: variant.cost.unknown ? 'hollow' : '' }),
      label(variant.errors ? `${name} (partial)` : name, px + (leftwards ? -10 : 10), py, leftwards ? 'end' : 'start'));
  });
  const unknown = variants.some((variant) => variant.cost.unknown) ? ' (a hollow point has no known price)' : '';
  return svg('svg', { viewBox: `0 0 ${width} ${height}`, role: 'img', 'aria-label': 'Pass rate against cost. The table has the figures.' },
    [0, 1, 2, 3, 4].map((quarter) => floor + (1 - floor) * quarter / 4).map((rate) => [
      svg('path', { class: 'rule', d: `M${left} ${y(rate)}H${width - right}` }),
      label(`${Math.round(100 * rate)}%`, left - 8, y(rate) + 4, 'end')]),
    Array.from({ length: ticks + 1 }, (_, i) => label(`$${(i * step).toFixed(decimals)}`, x(i * step), y(floor) + 17, 'middle')),
    label(`Cost of a trial${unknown}`, (left + width - right) / 2, height - 5, 'middle'),
    marks);
}

function basis(variant) {
  const ran = variant.passes + variant.failures;
  return variant.errors ? `only ${number(ran)} of ${number(ran + variant.errors)} ran` : '';
}

function variantRow(variant, index) {
  const under = (text) => text && el('small', text);
  const source = [index === 0 && 'baseline', variant.spec, variant.model].filter((part) => part && part !== variant.name).join(' · ');
  const writes = [
    variant.held_writes && `${count(variant.held_writes, 'write')} held`, variant.live_writes && count(variant.live_writes, 'live write'),
    variant.errors && `${count(variant.errors, 'trial')} could not run`,
  ];
  const name = having({ scope: 'row' }, el('th', el(`i.swatch.${series(index)}`), variant.name, under(source), writes.map(under)));
  if (!hasRun(variant)) return el('tr', name, having({ colspan: 4 }, el('td.dim', 'No trial ran')));
  const { cost, latency_ms: latency } = variant;
  return el('tr', name,
    el('td', el('b', percent(variant.pass_rate)), under(basis(variant)), under(variant.interval.map(percent).join(' – '))),
    data.eval.trials > 1 && el('td', variant.pass_k.length ? percent(variant.pass_k.at(-1)) : '–', under(basis(variant))),
    el('td', dollars(cost.per_trial, cost.unknown), under(`${dollars(cost.total)} in all`),
      under(cost.judges && `judges ${dollars(cost.judges)}`), under(cost.users && `users ${dollars(cost.users)}`)),
    el('td', duration(latency.median), under(`p95 ${duration(latency.p95)}`)));
}

function variants(result) {
  const heads = ['Variant', 'Pass rate', result.trials > 1 && `All ${result.trials} pass`, 'Cost of a trial', 'Median time'];
  return el('section.halves',
    el('div.card', el('h2', 'Pass rate against cost'), plot(result.variants)),
    el('div.card.scrolls', el('table.variants',
      el('thead', el('tr', heads.map((head) => head && el('th', head)))), el('tbody', result.variants.map(variantRow)))));
}

function problems(result) {
  return result.problems?.length > 0 && el('section.card', el('h2', 'Trials that could not run'), result.problems.map((problem) =>
    el('p.why.warn', el('b', `${count(problem.trials, 'trial')}: `), `${problem.error.message} ${problem.error.hint ?? ''} `,
      el('span.dim', `First in ${problem.case}, under ${problem.variant}.`))));
}
