// Reading a result's decisions.
'use strict';

/** @type {Rule} */
const DEFAULT_RULE = {from_bytes: 0, algorithm: 'default'};

/** @param {Choice} choice */
const isDefault = choice => choice.algorithm === 'default';

/** @param {Choice} a @param {Choice} b */
const sameChoice = (a, b) =>
  a.algorithm === b.algorithm && a.segment === b.segment && a.fanout === b.fanout && a.radix === b.radix;

/** @param {Layout} layout */
const ranksOf = layout => layout.nodes * layout.ppn;

/** @param {Result} result @param {string} target @param {string} collective */
const rulesetOf = (result, target, collective) => ownMember(ownMember(result.decisions, target), collective);

/**
 * One layout's rules by the call's own bytes, looked up as libcolltune does.
 * @param {Result} result @param {string} target @param {string} collective @param {Layout} layout
 * @returns {Rule[]}
 */
function rulesFor(result, target, collective, layout) {
  const ruleset = rulesetOf(result, target, collective);
  const ranks = ranksOf(layout);
  const fitting = ruleset?.blocks.filter(block => block.from_ppn <= layout.ppn && block.from_ranks <= ranks);
  const scale = ruleset?.times_ranks ? ranks : 1;
  return fitting?.pop()?.rules.map(rule => ({...rule, from_bytes: Math.ceil(rule.from_bytes / scale)})) ?? [];
}

/** @param {Rule[]} rules @param {number} bytes */
const ruleAt = (rules, bytes) => rules.filter(rule => rule.from_bytes <= bytes).pop() ?? DEFAULT_RULE;

/**
 * The stretches that start between two sizes, and over which none of the lists of rules changes.
 * @param {Rule[][]} lists @param {number} least @param {number} most
 */
function stretches(lists, least, most) {
  const changes = lists.flat().map(rule => rule.from_bytes).filter(bytes => bytes > least);
  const starts = distinct([least, ...changes]).sort((a, b) => a - b);
  return starts.map((from, i) => ({from, below: starts[i + 1] ?? Infinity})).filter(({from}) => from <= most);
}

/**
 * A threshold is often one byte past a round size, and then that size is named.
 * @param {Stretch} stretch @param {number} least No size below this one is of interest.
 */
function sayStretch({from, below}, least = 0) {
  const end = below % 2 ? `≤ ${sayExactBytes(below - 1)}` : `< ${sayExactBytes(below)}`;
  if (from <= least) return below === Infinity ? 'all sizes' : `size ${end}`;
  const start = sayExactBytes(from - from % 2);
  return below === Infinity ? `size ${from % 2 ? '>' : '≥'} ${start}` : `${start} ${from % 2 ? '<' : '≤'} size ${end}`;
}

/**
 * Each rule that leaves the default, with all that it covers. None if the result has only some of the blocks.
 * @param {Result} result @param {string} target @param {string} collective @returns {Region[]}
 */
function regionsOf(result, target, collective) {
  const {blocks = [], times_ranks = false} = rulesetOf(result, target, collective) ?? {};
  if (result.thinned.some(text => text.startsWith('decisions'))) return [];
  const bands = [...groupBy(blocks, block => String(block.from_ppn)).values()];
  return bands.flatMap((band, p) => band.flatMap(({from_ppn, from_ranks, rules}, b) => rules.map((rule, r) => ({
    rule, times_ranks,
    from_ppn, to_ppn: (bands[p + 1]?.[0].from_ppn ?? Infinity) - 1,
    from_ranks, to_ranks: (band[b + 1]?.from_ranks ?? Infinity) - 1,
    from: rule.from_bytes, below: rules[r + 1]?.from_bytes ?? Infinity,
  })))).filter(({rule}) => !isDefault(rule));
}

/** @param {Region} region @param {Layout & {bytes: number}} call */
function regionHas(region, call) {
  const ranks = ranksOf(call);
  const key = call.bytes * (region.times_ranks ? ranks : 1);
  return call.ppn >= region.from_ppn && call.ppn <= region.to_ppn && ranks >= region.from_ranks &&
      ranks <= region.to_ranks && key >= region.from && key < region.below;
}

/** The targets that a result has anything to say about. @param {Result} result */
const targetsOf = result =>
  Object.keys(result.verification).filter(key => key === 'library' || result.verification[key].collectives.length);
