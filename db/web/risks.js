// What deploying a tuning risks, as far as its result shows.
'use strict';

const RISKS_OF_WAYS = {
  library: 'Every node must see the same files, or jobs can hang.',
  selector: 'It is preloaded, so colltune’s code runs inside each job.',
};

/** @param {Target} target */
const racesOfAll = target =>
  target.collectives.flatMap(row => (row.races ?? []).map(race => ({...race, collective: row.collective})));

/** @param {Target} target */
function sayWorstCall(target) {
  const races = racesOfAll(target).sort((a, b) => raceGain(a) - raceGain(b));
  if (!races.length) return 'No call was run against the default in pairs, so some may get slower.';
  const [worst] = races;
  const loss = 1 / raceGain(worst) - 1;
  const tested = sayCount(races.length, 'tested call');
  return loss < 0.005 ? `None of ${tested} got slower.` : `The worst of ${tested} took ${sayPercent(loss)} longer: ` +
      `${sayCall(worst.collective, worst, worst.bytes)}.`;
}

/** @param {Result} result @param {Way} way */
function sayReach(result, {key, target}) {
  const layouts = distinct(racesOfAll(target).sort((a, b) => ranksOf(b) - ranksOf(a)).map(sayLayoutInFull));
  const most = target.collectives.flatMap(row => regionsOf(result, key, row.collective))
      .reduce((ranks, region) => Math.max(ranks, region.to_ranks), 0);
  const tested = layouts.length > 1 ? `${layouts.length} layouts, up to ${layouts[0]}` : layouts[0];
  return [tested && `Tested on ${tested}; other layouts and sizes are predicted.`,
    most > 0 && most < Infinity && `Calls on over ${sayCount(most, 'rank')} keep the default.`]
      .filter(Boolean).join(' ');
}

/** The graver first. @param {Result} result @param {Way} way */
function risksOf(result, way) {
  const tuned = way.target.collectives.filter(row => row.rules).map(row => row.collective);
  const grave = way.assumptions.length > 0 &&
      ['Wrong results in programs that do not meet ', el('code', way.assumptions.join(', ')), '.'];
  const others = [sayWorstCall(way.target), sayReach(result, way), ownMember(RISKS_OF_WAYS, way.key),
    tuned.some(name => /reduce|scan/.test(name)) && 'Floating-point sums can change in their last bits.'];
  return [...(grave ? [el('li.alarm', grave)] : []), ...others.filter(Boolean).map(text => el('li', text))];
}
