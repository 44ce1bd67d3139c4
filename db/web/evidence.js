// What a result knows of single calls: predicted times, timings, and paired runs against the default.
'use strict';

/** @param {number[]} sizes @param {(number | null)[][]} curves One for each candidate. @returns {Call[]} */
const callsAt = (sizes, curves) => sizes.map((bytes, i) => ({bytes, predicted_us: curves.map(curve => curve[i])}));

/**
 * By rising size. A size that was timed has no predictions if the result had no room for them.
 * @param {Collective} collective @param {LayoutData} layout
 */
function callsOn(collective, layout) {
  const all = [...callsAt(collective.sizes, layout.predicted_us),
    ...callsAt(layout.other_sizes ?? [], layout.other_predicted_us ?? []),
    ...callsAt(layout.measured.map(([, bytes]) => bytes), [])];
  return [...groupBy(all, call => String(call.bytes)).values()].map(([call]) => call).sort((a, b) => a.bytes - b.bytes);
}

/**
 * The predicted time of what the rules choose.
 * @param {Collective} collective @param {Call} call @param {Rule[]} rules
 */
function tunedTime(collective, call, rules) {
  const rule = ruleAt(rules, call.bytes);
  return call.predicted_us[collective.candidates.findIndex(each => sameChoice(each, rule))] ?? null;
}

/** 0 if it is not known. @param {Collective} collective @param {Call} call @param {Rule[]} rules */
const predictedGain = (collective, call, rules) =>
  (call.predicted_us[0] ?? 0) / (tunedTime(collective, call, rules) || Infinity);

/** The paired runs of the calls that are tuned. @param {Result} result @param {string} target @param {string} name */
const racesOf = (result, target, name) =>
  ownMember(result.verification, target)?.collectives.find(row => row.collective === name)?.races ?? [];

/** @param {Race} race */
const raceGain = race => race.default_us / race.tuned_us;

/**
 * A rule is verified as a whole, on a few of its calls. This is what speaks for it on one layout.
 * @param {View} view @param {LayoutData} layout @param {Rule} rule @param {Stretch} stretch @returns {Evidence}
 */
function evidenceFor({result, target, collective}, layout, rule, {from, below}) {
  /** @param {Choice | undefined} choice @param {number} bytes */
  const counts = (choice, bytes) => bytes >= from && bytes < below && choice && sameChoice(choice, rule);
  const races = racesOf(result, target, collective.name).filter(race =>
    rule.verified && race.nodes === layout.nodes && race.ppn === layout.ppn && counts(race, race.bytes));
  const timed = layout.measured.filter(([index, bytes]) => counts(collective.candidates[index], bytes))
      .map(([, bytes]) => bytes);
  return {races, timed, level: races.length ? 'proved' : timed.length ? 'timed' : 'predicted'};
}

/** All sizes of one layout, rule by rule. @param {View} view @param {LayoutData} layout */
function stretchesOn(view, layout) {
  const rules = rulesFor(view.result, view.target, view.collective.name, layout);
  return stretches([rules], 0, Infinity).map(stretch => {
    const rule = ruleAt(rules, stretch.from);
    return {stretch, rule, evidence: evidenceFor(view, layout, rule, stretch)};
  });
}
