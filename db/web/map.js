// The decision map: for each layout, which algorithm serves which sizes.
'use strict';

// A timing counts for sizes within this factor. Probes step by four, so neighbours join up.
const NEAR = 2.02;

/** Each algorithm's look. Those that rules choose get the clearest colours. @param {View} view */
function looksFor({result, target, collective}) {
  const blocks = ownMember(ownMember(result.decisions, target), collective.name)?.blocks ?? [];
  const chosen = blocks.flatMap(block => block.rules);
  const names = distinct([...chosen, ...collective.candidates.filter(each => each.target === target)]
      .filter(choice => !isDefault(choice)).map(choice => choice.algorithm));
  return new Map(['default', ...names].map((name, i) => [name, i ? lookAt(i - 1) : DEFAULT_LOOK]));
}

/** @param {View} view @param {LayoutData} layout @param {(bytes: number) => number} share */
function mapRow(view, layout, share) {
  const {result, target, collective} = view;
  const {sizes, candidates} = collective;
  const rules = rulesFor(result, target, collective.name, layout);
  const looks = looksFor(view);
  return stretches([rules], sizes[0], sizes[sizes.length - 1]).map(stretch => {
    const rule = ruleAt(rules, stretch.from);
    const timed = layout.measured.filter(([candidate, bytes]) =>
      bytes >= stretch.from && bytes < stretch.below && sameChoice(candidates[candidate] ?? DEFAULT_RULE, rule));
    const from = stretch.from > sizes[0] ? share(stretch.from) : 0;
    const width = Math.min(1, share(stretch.below)) - from;
    const look = looks.get(rule.algorithm) ?? DEFAULT_LOOK;
    const basis = timed.length ? 'measured here' : rule.basis === 'extrapolated' ? 'extrapolated' : 'predicted';
    const proof = rule.verified ? 'its rule is verified' : 'its rule has no proof';
    /** @param {number} bytes */
    const place = bytes => asPercent((share(bytes) - from) / width);
    const span = el(isDefault(rule) ? 'span.stretch.default' : 'span.stretch.predicted',
        !isDefault(rule) && timed.map(([, bytes]) => withStyle(el('span.measured'),
            {'--from': place(Math.max(1, bytes) / NEAR), '--to': place(Math.max(1, bytes) * NEAR)})),
        !isDefault(rule) && el('b', rule.algorithm.replace(/^colltune\./, '')),
        timed.map(([, bytes]) => withStyle(el('i'), {left: place(bytes)})));
    span.title = `${sayChoice(rule)}: ${sayStretch(stretch, sizes[0])}${isDefault(rule) ? '' : `; ${basis}; ${proof}`}`;
    return withStyle(span,
        {'left': asPercent(from), 'width': asPercent(width), '--colour': look.colour, '--ink': look.ink});
  });
}

/** @param {View} view @param {(layout: LayoutData) => void} choose */
function decisionMap(view, choose) {
  const {result, target, collective} = view;
  const least = Math.max(1, collective.sizes[0]) / 1.5;
  const most = Math.max(1, collective.sizes[collective.sizes.length - 1]) * 1.5;
  /** @param {number} bytes */
  const share = bytes => Math.log((bytes || 1) / least) / Math.log(most / least);
  const rows = collective.layouts.map(layout => withAttributes(button('button',
      [el('span.layout', sayLayout(layout)), el('span.strip', mapRow(view, layout, share))], () => {
        rows.forEach((row, i) => row.setAttribute('aria-pressed', String(collective.layouts[i] === layout)));
        choose(layout);
      }), {'aria-pressed': String(layout === view.layout)}));
  const ticks = collective.sizes.length > 1 ? binaryTicks(least, most, 6) : [];
  const chosen = collective.layouts.flatMap(layout => rulesFor(result, target, collective.name, layout));
  const used = [...looksFor(view)].slice(1).filter(([name]) => chosen.some(rule => rule.algorithm === name));
  /** @param {string} kind @param {string} label @param {Look} look */
  const key = (kind, label, look) =>
    el('span.entry', withStyle(el(`i.swatch${kind}`), {'--colour': look.colour}), label);
  const plain = {...DEFAULT_LOOK, colour: MUTED};
  return [
    el('div.map', [...rows].reverse(),
        el('div', el('span.layout'),
            el('span.axis', ticks.map(tick =>
              withStyle(el('span', sayBytes(tick)), {left: asPercent(share(tick))}))))),
    el('div.legend', key('.default', 'default', plain), used.map(([name, look]) => key('', name, look))),
    el('div.legend', el('span.entry', el('i', '•'), 'a timing of the choice'),
        key('', 'measured, within 2× of the size', plain), key('.predicted', 'predicted', plain)),
  ];
}
