// The decision map: for each layout, which algorithm serves which sizes.
'use strict';

const EVIDENCE = {
  proved: 'passed paired runs against the default on this layout',
  timed: 'timed on this layout, but not proved on it',
  predicted: 'never timed on this layout',
};

/** Each algorithm's look. Those that rules choose get the clearest colours. @param {View} view */
function looksFor({result, target, collective}) {
  const blocks = rulesetOf(result, target, collective.name)?.blocks ?? [];
  const chosen = blocks.flatMap(block => block.rules);
  const names = distinct([...chosen, ...collective.candidates.filter(each => each.target === target)]
      .filter(choice => !isDefault(choice)).map(choice => choice.algorithm));
  return new Map(['default', ...names].map((name, i) => [name, i ? lookAt(i - 1) : DEFAULT_LOOK]));
}

/** Where sizes lie across the map, from 0 to 1. @param {Collective} collective */
function sizeScale({sizes}) {
  const least = Math.max(1, sizes[0]) / 1.5;
  const most = Math.max(1, sizes[sizes.length - 1]) * 1.5;
  return {
    ticks: sizes.length > 1 ? binaryTicks(least, most, 6) : [],
    /** @param {number} bytes */
    share: bytes => Math.min(1, Math.max(0, Math.log(bytes / least) / Math.log(most / least))),
    /** @param {number} share */
    bytesAt: share => least * (most / least) ** share,
  };
}

/**
 * Stretches stand side by side and have a least width, so that none hides another, however few sizes it has.
 * @param {ReturnType<stretchesOn>[0]} part @param {Look} look @param {(bytes: number) => number} share
 */
function mapStretch({stretch, rule, evidence}, look, share) {
  const from = share(stretch.from);
  const width = share(stretch.below) - from;
  const proved = evidence.races.map(race => race.bytes);
  /** @param {string} kind @param {number} bytes */
  const mark = (kind, bytes) =>
    withStyle(el(kind), {left: asPercent(width ? (share(bytes || 1) - from) / width : 0.5)});
  const span = el(`span.stretch.${isDefault(rule) ? 'default' : evidence.level}`,
      !isDefault(rule) && el('b', rule.algorithm.replace(/^colltune\./, '')),
      evidence.timed.filter(bytes => !proved.includes(bytes)).map(bytes => mark('i.timing', bytes)),
      proved.map(bytes => mark('i.proof', bytes)));
  span.title = `${sayStretch(stretch)}: ${sayChoice(rule)}`;
  if (!isDefault(rule)) span.title += ` (${sayEvidence(rule, evidence)})`;
  return withStyle(span, {'flex-grow': String(100 * width), '--colour': look.colour});
}

/** @param {View} view @param {LayoutData} layout @param {Map<string, Look>} looks @param {Go} go */
function mapRow(view, layout, looks, go) {
  const {share, bytesAt} = sizeScale(view.collective);
  const chosen = layout === view.layout;
  const parts = stretchesOn(view, layout)
      .map(part => mapStretch(part, looks.get(part.rule.algorithm) ?? DEFAULT_LOOK, share));
  const strip = el('span.strip', parts,
      chosen && withStyle(el('i.cursor'), {left: asPercent(share(view.call.bytes || 1))}));
  const row = button('button', [el('span.layout', sayLayout(layout)), strip], event => {
    const {left, width} = strip.getBoundingClientRect();
    const pointed = event.detail > 0 && event.clientX >= left;
    const {bytes} = callFor({...view, layout}, String(bytesAt((event.clientX - left) / width)));
    go({layout: layoutKey(layout), ...(pointed && {bytes: String(bytes)})});
  });
  return withAttributes(row, {
    'aria-pressed': String(chosen),
    'aria-label': `${sayLayout(layout)}. ${parts.map(part => part.title).join('. ')}`,
  });
}

/** @param {View} view @param {Go} go */
function decisionMap(view, go) {
  const {result, target, collective} = view;
  const {ticks, share} = sizeScale(collective);
  const looks = looksFor(view);
  const chosen = collective.layouts.flatMap(layout => rulesFor(result, target, collective.name, layout));
  const used = [...looks].slice(1).filter(([name]) => chosen.some(rule => rule.algorithm === name));
  return [
    el('h3', `Decision map of ${collective.name}`, el('small', 'Nodes × ranks per node, by size')),
    el('div.map', collective.layouts.map(layout => mapRow(view, layout, looks, go)).reverse(),
        el('div', el('span.layout'),
            el('span.axis', ticks.map(tick => withStyle(el('span', sayBytes(tick)), {left: asPercent(share(tick))}))))),
    el('div.legend', swatchEntry('.default', MUTED, 'default'),
        used.map(([name, look]) => swatchEntry('', look.colour, name))),
    el('div.legend.evidence',
        Object.entries(EVIDENCE).map(([level, meaning]) =>
          swatchEntry(`.${level}`, MUTED, el('b', level), `: ${meaning}`)),
        el('span', '◆ a call that was proved · ● a call that was timed')),
  ];
}
