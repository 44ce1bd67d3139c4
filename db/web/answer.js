// The first screen: whether to deploy the tuning, which way, and at what risk.
'use strict';

// Less than this gain, or than this share of a workload's run, is not worth a change to a site.
const LEAST_GAIN = 1.02;
const LEAST_SHARE = 0.01;
// The selector puts new code into jobs, so it must gain this much more than a rules file that assumes nothing.
const SELECTOR_MARGIN = 1.05;

/** @type {Readiness[]} The more useful first. */
const READINESS = ['ready', 'unproved', 'slight', 'outdated', 'study', 'empty'];

/** @type {Record<string, string>} */
const ORIGINS = {simulation: 'simulated', recording: 'from a recording', import: 'from imported timings'};

/** Where the timings are from: "probe", or one of ORIGINS. @param {Result} result */
function originOf(result) {
  const sources = result.provenance.map(run => run.source);
  if (result.mpi.startsWith('smpi')) return 'simulation';
  return ['probe', 'recording'].find(source => sources.includes(source)) ?? 'import';
}

/** The rules of a table of version 1 never met the conformance battery. @param {Result} result */
const isOutdated = result =>
  result.files.some(file => file.name === 'table.json' && /"version":\s*1\b/.test(file.text));

/** @param {Result} result @param {string} key @returns {Way} */
function wayOf(result, key) {
  const target = result.verification[key];
  const gains = targetGains(result, key);
  const worth = target.application?.gain ?? (gains.overall ?? gains.tuned)?.mean ?? 1;
  const slight = worth < LEAST_GAIN || (gains.tuned?.low ?? Infinity) <= 1 ||
      (target.application?.saved_share ?? 1) < LEAST_SHARE;
  const readiness = !target.rules ? 'empty' : !target.switch_on ? 'study' : isOutdated(result) ? 'outdated' :
      target.unverified_rules ? 'unproved' : slight ? 'slight' : 'ready';
  return {key, target, gains, worth, readiness, assumptions: key === 'library' ? result.assumptions : []};
}

/** The ways to deploy a result, the one to recommend first. @param {Result} result */
function waysOf(result) {
  /** @param {Way} way */
  const merit = way => way.worth * (way.key === 'library' && !way.assumptions.length ? SELECTOR_MARGIN : 1);
  return targetsOf(result).map(key => wayOf(result, key))
      .sort((a, b) => READINESS.indexOf(a.readiness) - READINESS.indexOf(b.readiness) || merit(b) - merit(a));
}

/** @param {Way} way */
const sayWay = way => `the ${sayTarget(way.key).toLowerCase()}`;

/** @param {Way} way @param {Way} [other] */
function sayWhyThisWay(way, other) {
  if (!other) return 'It beat the MPI’s default in fresh, paired runs.';
  const name = capitalised(sayWay(other));
  if (other.readiness === 'empty') return `It beat the MPI’s default in fresh, paired runs. ${name} has no rules.`;
  if (other.readiness === 'unproved') return `${name} has rules without proof.`;
  if (other.worth < way.worth || other.readiness !== 'ready')
    return `${name} gains less: ${sayGain(other.worth)}${other.target.application ? ' for this workload' : ''}.`;
  return `${name} gains little more, ${sayGain(other.worth)}, and would put new code into jobs.`;
}

/** @param {Result} result @param {Way[]} ways @returns {[answer: string, why: string]} */
function sayAnswer(result, [way, other]) {
  const {rules, unverified_rules: unproved, application} = way.target;
  switch (way.readiness) {
    case 'ready':
      return [`Yes: deploy ${sayWay(way)}`, sayWhyThisWay(way, other)];
    case 'slight':
      return application ? ['Hardly: this workload gains little', 'Where its time goes, below, shows why.'] :
          ['Hardly: the gain is slight', 'Only a program that spends its time in the few tuned calls would notice.'];
    case 'unproved':
      return [`Not yet: prove ${sayWay(way)} first`,
        `Rules without proof from fresh runs: ${sayNumber(unproved)} of ${sayNumber(rules)}. ` +
        'colltune installs none until all have it.'];
    case 'outdated':
      return ['Not as it is: an earlier colltune wrote it',
        'Its rules were not tested on awkward calls, and can break or slow legal programs. With today’s colltune, ' +
        'run tune and then verify on the cluster, or calibrate again.'];
    case 'study':
      return ['No: there is nothing to install',
        `${originOf(result) === 'simulation' ? 'The cluster is simulated' :
            `colltune writes no tuning file for ${result.mpi}`}. This report shows what better choices would gain, ` +
        'and table.json has them.'];
    default:
      return ['No: keep the MPI’s default', curesOf(result).length ? 'This run found no rule that it could ship.' :
          'The default was measured to be as good as any other choice.'];
  }
}

/** @param {Way} way */
function gainTiles({gains: {predicted, overall, tuned}, target: {application}}) {
  /** @param {string} label @param {Gain | undefined} gain */
  const gainTile = (label, gain) => gain && tile(label, sayGain(gain.mean),
      [predicted ? 'predicted' : sayInterval(gain), gain.calls && `over ${sayCount(gain.calls, 'call')}`]
          .filter(Boolean).join(', '));
  return el('div.tiles', application && workloadTiles(application), gainTile('Overall gain', overall),
      !(application && overall) && gainTile('On tuned calls', tuned));
}

/** The steps that are open for one way, the next one first. @param {Result} result @param {Way} way */
function commandsOf(result, way) {
  const {target, readiness} = way;
  const where = originOf(result) === 'probe' ? '' : ` on the cluster that was timed, under ${result.mpi}`;
  const steps = [
    [`Prove it with enough nodes${where}`, target.verify],
    [`Install ${sayWay(way)}, for jobs that load this module`, target.install],
    [`Try it on one job${where && ' there'}`, target.switch_on && `${target.switch_on} ./program`],
  ];
  return readiness === 'outdated' ? [] : steps.flatMap(([purpose, command]) =>
    command ? el('div.step', el('h4', purpose), el('pre.command', shellCode(command))) : []);
}

/** @param {Result} result */
function answerSection(result) {
  const ways = waysOf(result);
  if (!result.collectives.length || !ways.length)
    return [section('answer', 'Nothing to deploy yet', 'No collective was measured.'), result.warnings.map(warning)];
  const [way] = ways;
  const [answer, why] = sayAnswer(result, ways);
  const [next, ...further] = commandsOf(result, way);
  const points = next ? risksOf(result, way) : curesOf(result).slice(0, 3).map(cure => el('li', cure));
  const aside = [points.length > 0 && [el('h3', next ? 'What it risks' : 'What stands in the way of more gain'),
    el('ul', points)], result.warnings.map(warning)];
  return withAttributes(el(`section.card.${way.readiness}`,
      el('div.answer', el('p.question', 'Should I deploy this?'), el('h2', answer), el('p.lead', why),
          gainTiles(way), next),
      el('div.aside', aside), el('div.further', further)), {id: 'answer'});
}
