// Transcripts, alone or side by side, and timelines.

const speakers = { user: 'User', reply: 'Agent', call: 'Call', gate: 'Gate', result: 'Result', failure: 'Failure' };

// A long text scrolls, and the browser lets the keyboard reach what scrolls.
const passage = (...content) => el('pre', content);

// marked highlights the words of a text that lie between what it shares with another at both ends.
function marked(text, other) {
  const [ours, theirs] = [text, other].map((one) => one.split(/([^\p{L}\p{N}])/u));
  const shortest = Math.min(ours.length, theirs.length);
  let head = 0;
  let tail = 0;
  while (head < shortest && ours[head] === theirs[head]) head++;
  while (head + tail < shortest && ours.at(-1 - tail) === theirs.at(-1 - tail)) tail++;
  const end = ours.length - tail;
  return [ours.slice(0, head).join(''), head < end && el('mark', ours.slice(head, end).join('')), ours.slice(end).join('')];
}

function lineView(line, other) {
  const text = data.texts[line.text];
  const comparable = other?.kind === line.kind && other.name === line.name;
  return el(`div.line.${line.kind}`,
    el('p.speaker', speakers[line.kind], line.name && el('code', line.name)),
    passage(comparable ? marked(text, data.texts[other.text]) : text));
}

const linesView = (lines = [], opposite) => el('div.lines', lines.map((line, at) => lineView(line, at === 0 ? opposite : undefined)));

function totals(conversation) {
  const spans = (conversation.runs ?? []).flatMap((run) => run.spans ?? []);
  return conversation.runs && [
    count(spans.filter((span) => span.kind === 'tool').length, 'call'), count(sum(spans, 'in') + sum(spans, 'out'), 'token'),
    dollars(sum(spans, 'cost'), spans.some((span) => span.costUnknown)), duration(sum(conversation.runs, 'ms')),
  ];
}

function heading(conversation) {
  const { label, status, why = [], missing, records = [] } = conversation;
  return el('div.side',
    el('header', el('h4', label), status && badge(status)),
    conversation.runs && el('p.dim', totals(conversation).join(' · ')),
    why.map((text) => el(`p.why.${status === 'failed' ? 'bad' : 'warn'}`, data.texts[text])),
    missing && [el('p.dim', missing), records.map((record) => traceCommand(conversation, record))]);
}

const traceCommand = (conversation, record) => el('code.command', `fruxon agents executions trace ${conversation.agent} ${record}`);

const spanTexts = {
  system: 'System prompt', memories: 'Memories', user: 'User', attachments: 'Attachments', sent: 'All that was sent',
  thinking: 'Thinking', arguments: 'Arguments', output: 'Output', error: 'Error',
};

function spanView(span, length) {
  const { start = 0, ms = 0, depth = 0, cost = 0 } = span;
  const failed = span.status !== 'succeeded';
  const name = el('span.name', span.name, span.gate && el('span.badge.warn', span.gate),
    failed && span.gate !== 'waiting' && el('span.badge.bad', span.status.replace('_', ' ')));
  name.style.paddingLeft = `${Math.min(depth, 6) * 14}px`;
  const metered = span.kind !== 'tool';
  const summary = [
    name, el('span.track', stretch(el(`i.${failed ? 'failure' : span.kind}`), start / length, (start + ms) / length)),
    el('span.amount', duration(ms)), el('span.amount', metered && `${number(span.in ?? 0)} in, ${number(span.out ?? 0)} out`),
    el('span.amount', metered && dollars(cost, span.costUnknown)),
  ];
  return fold('details.span', summary, () => el('div.lines', Object.entries(spanTexts).map(([key, title]) =>
    span[key] && el('div.line', el('p.speaker', title), passage(data.texts[span[key]])))));
}

function timeline(conversation) {
  return (conversation.runs ?? []).map((run, at, runs) => {
    const spans = run.spans ?? [];
    const length = spans.reduce((most, span) => Math.max(most, (span.start ?? 0) + (span.ms ?? 0)), Math.max(1, run.ms));
    const title = ['Timeline', conversation.label, runs.length > 1 && `run ${at + 1} of ${runs.length}`].filter(Boolean).join(' · ');
    return el('div.timeline', el('h4', title),
      (run.notes ?? []).map((text) => el('p.why.warn', data.texts[text])),
      spans.map((span) => spanView(span, length)),
      traceCommand(conversation, conversation.records[at]));
  });
}

function sideBySide(pair, shared) {
  const rests = pair.map((one, side) => one.lines.slice(shared[side]));
  const before = pair[1].lines.slice(0, shared[1]);
  const prompts = pair.map((one) => data.texts[one.system ?? 0]);
  const promptFold = pair[0].runs && prompts[0] !== prompts[1] && fold('details.fold', 'The system prompts differ', () =>
    el('div.halves', prompts.map((prompt, side) => el('div.line', passage(marked(prompt, prompts[1 - side]))))));
  if (rests.every((rest) => rest.length === 0)) return [promptFold, el('p.divider', 'The two do not differ'), linesView(before)];
  return [
    promptFold,
    before.length > 1 ? fold('details.fold', `${count(before.length, 'line')} in common`, () => linesView(before)) : linesView(before),
    el('p.divider', 'First difference'),
    el('div.halves.differing', rests.map((rest, side) =>
      (rest.length ? linesView(rest, rests[1 - side][0]) : el('p.dim', 'It ends here.')))),
  ];
}

function cellDetail(row, cell) {
  const shown = cell.shown.map((place) => data.conversations[place]);
  const columns = shown.length > 1 ? 'div.halves' : 'div';
  return [
    el('header', el('h3', row.name), el('code.dim', row.file)),
    el(columns, shown.map(heading)),
    cell.shared ? sideBySide(shown, cell.shared) : el(columns, shown.map((one) => linesView(one.lines))),
    shown.map(timeline),
  ].flat(Infinity).filter(Boolean);
}
