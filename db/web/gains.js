// What a tuning gains: as paired runs found it, or else as the models predict it.
'use strict';

/** @param {number[]} factors */
const geometricMean = factors => Math.exp(factors.reduce((sum, each) => sum + Math.log(each), 0) / factors.length);

/**
 * Each layout counts only between its least and its greatest timed size, where the models can be trusted.
 * @param {Result} result @param {string} target @param {Collective} collective
 */
function predictedCalls(result, target, collective) {
  return collective.layouts.flatMap(layout => {
    const rules = rulesFor(result, target, collective.name, layout);
    const timed = layout.measured.map(([, bytes]) => bytes);
    const [least, most] = [Math.min(...timed), Math.max(...timed)];
    return callsAt(collective.sizes, layout.predicted_us).filter(({bytes}) => bytes >= least && bytes <= most)
        .map(call => ({gain: predictedGain(collective, call, rules), tuned: !isDefault(ruleAt(rules, call.bytes))}))
        .filter(({gain}) => gain);
  });
}

/** @param {Result} result @param {string} target @param {Collective[]} collectives @returns {Gains} */
function predictedGains(result, target, collectives) {
  const all = collectives.flatMap(each => predictedCalls(result, target, each));
  /** @param {typeof all} calls */
  const over = calls =>
    calls.length ? {mean: geometricMean(calls.map(({gain}) => gain)), calls: calls.length} : undefined;
  return {predicted: true, overall: over(all), tuned: over(all.filter(call => call.tuned))};
}

/** @param {Measured} found @param {number} [tunedCalls] @param {number} [allCalls] @returns {Gains} */
function measuredGains(found, tunedCalls, allCalls) {
  return {
    predicted: false,
    overall: found.overall_gain ?
        {mean: found.overall_gain, low: found.overall_gain_low, high: found.overall_gain_high, calls: allCalls} :
        undefined,
    tuned: found.gain ? {mean: found.gain, low: found.gain_low, high: found.gain_high, calls: tunedCalls} : undefined,
  };
}

/** @param {Result} result @param {string} target @param {Verdict} row */
const collectiveGains = (result, target, row) => row.gain ? measuredGains(row, row.calls) :
    predictedGains(result, target, result.collectives.filter(each => each.name === row.collective));

/** @param {Result} result @param {string} key */
function targetGains(result, key) {
  const target = result.verification[key];
  // The first release gave this one in the headline alone.
  const gain = target.gain ?? Number(ownMember(result.headline, `${key}_gain`));
  if (target.rules && !gain) return predictedGains(result, key, result.collectives);
  const calls = target.collectives.reduce((sum, row) => sum + (row.calls ?? 0), 0);
  return measuredGains({...target, gain}, calls, target.overall_calls);
}

/** @param {Gain} gain */
const sayInterval = ({low, high}) => low && high && low < high ? `${low.toFixed(2)} to ${high.toFixed(2)}` : '';
