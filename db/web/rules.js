// Reading a result's decisions.
'use strict';

/** @type {Rule} */
const DEFAULT_RULE = {from_bytes: 0, algorithm: 'default'};

/** @param {Choice} choice */
const isDefault = choice => choice.algorithm === 'default';

/** @param {Choice} a @param {Choice} b */
const sameChoice = (a, b) =>
  a.algorithm === b.algorithm && a.segment === b.segment && a.fanout === b.fanout && a.radix === b.radix;

/**
 * One layout's rules by the call's own bytes, looked up as libcolltune does.
 * @param {Result} result @param {string} target @param {string} collective @param {Layout} layout
 * @returns {Rule[]}
 */
function rulesFor(result, target, collective, layout) {
  const ruleset = ownMember(ownMember(result.decisions, target), collective);
  const ranks = layout.nodes * layout.ppn;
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

/** @param {{from: number, below: number}} stretch @param {number} least */
function sayStretch({from, below}, least) {
  if (from <= least) return below === Infinity ? 'all sizes' : `below ${sayBytes(below)}`;
  return below === Infinity ? `from ${sayBytes(from)}` : `${sayBytes(from)} to ${sayBytes(below)}`;
}

/**
 * The predicted time of what the rules choose, at each of the collective's sizes.
 * @param {Collective} collective @param {LayoutData} layout @param {Rule[]} rules
 */
function tunedTimes(collective, layout, rules) {
  return collective.sizes.map((bytes, i) => {
    const rule = ruleAt(rules, bytes);
    return layout.predicted_us[collective.candidates.findIndex(each => sameChoice(each, rule))]?.[i] ?? null;
  });
}

/**
 * The geometric mean of the models' gains over the calls that are tuned, if there are any.
 * @param {Result} result @param {string} target @param {string} name
 */
function predictedGain(result, target, name) {
  const collective = result.collectives.find(each => each.name === name);
  const logs = collective?.layouts.flatMap(layout => {
    const rules = rulesFor(result, target, name, layout);
    return tunedTimes(collective, layout, rules).flatMap((tuned, i) => {
      const untuned = layout.predicted_us[0]?.[i];
      return tuned && untuned && !isDefault(ruleAt(rules, collective.sizes[i])) ? [Math.log(untuned / tuned)] : [];
    });
  });
  return logs?.length ? Math.exp(logs.reduce((a, b) => a + b) / logs.length) : undefined;
}

/** The targets that a result has anything to say about. @param {Result} result */
const targetsOf = result =>
  Object.keys(result.verification).filter(key => key === 'library' || result.verification[key].collectives.length);
