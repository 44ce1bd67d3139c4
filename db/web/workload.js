// The application that a tuning was made for: where its time goes, and what becomes of its costliest calls.
'use strict';

const PARTS_OF_A_RUN = {
  collectives_s: 'collectives', waiting_s: 'waiting for late ranks', point_to_point_s: 'point-to-point',
};

/** @param {number} seconds */
const saySeconds = seconds => sayTime(1e6 * Math.max(0, seconds));

/** @param {Application} application */
function workloadTiles({saved_s: saved, saved_share: share, gain, default_s: before, tuned_s: after, raced_share}) {
  return [
    tile('Time saved', saySeconds(saved ?? before - after),
        share === undefined ? 'in each run of the workload' : `${sayPercent(Math.max(0, share))} of the profiled run`),
    tile('Workload', sayGain(gain),
        `in its collectives; ${raced_share ? `${sayPercent(raced_share)} proved` : 'predicted'}`),
  ];
}

/** @param {Application} application */
function splitPanel({split, run_s: run, most_saved_s: most}) {
  if (!split || !run) return null;
  const inMpi = Object.entries(PARTS_OF_A_RUN)
      .map(([key, name], i) => ({name, seconds: split[key] ?? 0, colour: lookAt(i).colour}));
  const rest = Math.max(0, inMpi.reduce((left, part) => left - part.seconds, run));
  const parts = [...inMpi, {name: 'computation', seconds: rest, colour: GRID}];
  return [
    el('div.split', parts.map(({seconds, colour}) =>
      withStyle(el('i'), {width: asPercent(seconds / run), background: colour}))),
    el('div.legend', parts.map(({name, seconds, colour}) =>
      swatchEntry('', colour, `${name} ${sayPercent(seconds / run)}`))),
    el('p.note',
        `The profiled run took ${saySeconds(run)}. No tuning could save more than ${saySeconds(most ?? run)}.`),
  ];
}

/** @param {Result} result @param {Go} reveal */
function workloadSection(result, reveal) {
  const [way] = waysOf(result);
  const application = way?.target.application;
  if (!application) return null;
  /** @param {CostlyCall} call */
  const nameOf = call => {
    const name = sayCall(call.collective, call, call.bytes);
    return result.collectives.some(each => each.name === call.collective) ?
        button('button.link', name, () => reveal(placeOfCall(way.key, call))) : name;
  };
  const rows = (application.costliest ?? []).map(call => [
    nameOf(call), sayPercent(call.share), sayGain(call.gain),
    el('span.wraps', sayChoice(call), call.advice && [' – ', withOptionsAsCode(call.advice)]),
  ]);
  return section('workload', 'The workload',
      `With ${sayWay(way)}, each rank’s work in collectives goes from ${saySeconds(application.default_s)} to ` +
      `${saySeconds(application.tuned_s)}. Waiting for late ranks is not in that.`,
      splitPanel(application), rows.length > 0 && table(['Costliest calls', '>Share', '>Gain', 'Gets'], rows));
}
