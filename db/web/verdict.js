// The top of a report: what was gained, and how to switch it on.
'use strict';

const TARGET_LEADS = {
  library: 'The MPI’s own algorithms, chosen better',
  selector: 'colltune’s algorithms, preloaded into the job',
};

/** @param {Result} result @param {string} target */
function targetTile(result, target) {
  const {collectives, rules, overall_gain: overall, ...rest} = result.verification[target];
  const gain = ownMember(result.headline, `${target}_gain`);
  const raced = collectives.filter(row => row.gain);
  if (gain && overall)
    return tile(`${sayTarget(target)}, overall`, sayGain(overall),
        `${rest.overall_gain_low?.toFixed(2)} to ${rest.overall_gain_high?.toFixed(2)} over ` +
        `${sayCount(rest.overall_calls ?? 0, 'call')}; ${sayGain(Number(gain))} on tuned calls`);
  if (gain) {
    const calls = raced.reduce((sum, row) => sum + (row.calls ?? 0), 0);
    return tile(`${sayTarget(target)}, verified`, sayGain(Number(gain)),
        `${sayCount(calls, 'tuned call')}, ${sayCount(raced.length, 'collective')}`);
  }
  const gains = collectives.flatMap(row => predictedGain(result, target, row.collective) ?? []);
  if (!rules || !gains.length)
    return tile(sayTarget(target), rules ? 'Not verified' : 'No rules', rules ? '' : 'the MPI’s default is kept');
  const mean = Math.exp(gains.reduce((sum, each) => sum + Math.log(each), 0) / gains.length);
  return tile(`${sayTarget(target)}, predicted`, sayGain(mean),
      `on tuned calls in ${sayCount(gains.length, 'collective')}; not verified`);
}

/** @param {Result} result */
function headlineTiles(result) {
  const {path, latency_us: latency, bandwidth_mb_per_s: bandwidth, nodes} = result.headline;
  return el('div.tiles',
      result.collectives.length > 0 && targetsOf(result).map(target => targetTile(result, target)),
      latency ? tile('Latency', sayTime(latency), path) : null,
      bandwidth ? tile('Bandwidth', sayBandwidth(bandwidth), path) : null,
      nodes > 0 && tile('Timings', sayNumber(result.timings), `on up to ${sayLayoutInFull(result.headline)}`));
}

/** @param {Result} result */
function verdictSentence(result) {
  const rows = Object.values(result.verification).flatMap(target => target.collectives);
  const proved = distinct(rows.filter(row => (row.gain_low ?? 0) > 1).map(row => row.collective));
  const tuned = distinct(rows.filter(row => row.rules).map(row => row.collective));
  const all = result.collectives.length;
  /** @param {string[]} names */
  const among = ({length}) => all === 1 ? 'the collective measured' :
      `${length === all ? 'all' : `${length} of the`} ${all} collectives measured`;
  if (!all) return 'No collective was measured, so there is nothing to tune yet.';
  if (proved.length) return `Tuning beat the MPI’s default in fresh runs for ${among(proved)}.`;
  if (tuned.length)
    return `The models expect a gain for ${among(tuned)}. Fresh runs have not proved it.`;
  return rows.some(row => row.reason && row.reason !== 'no gain') ?
      'No rule could be made, for the reasons below, so there is nothing to switch on.' :
      'No gain over the MPI’s default was found, so there is nothing to switch on.';
}

/**
 * One line of a forest plot.
 * @param {(gain: number) => string} place @param {number[]} ticks @param {Verdict} row @param {number} gain
 */
function gainBar(place, ticks, row, gain) {
  return el('span.track',
      ticks.map(tick => withStyle(el(tick === 1 ? 'i.rule.even' : 'i.rule'), {left: place(tick)})),
      withStyle(el(row.gain ? 'i.interval' : 'i.interval.predicted'),
          {'--from': place(row.gain_low ?? Math.min(1, gain)), '--to': place(row.gain_high ?? Math.max(1, gain))}),
      withStyle(el(row.gain ? 'i.mean' : 'i.mean.predicted'), {left: place(gain)}));
}

/** @param {Verdict} row */
function gainRemark(row) {
  if (!row.gain) return 'predicted';
  const interval = `${row.gain_low?.toFixed(2)} to ${row.gain_high?.toFixed(2)}`;
  return (row.gain_low ?? 0) > 1 ? interval : `${interval}, not clear`;
}

/** @param {number[]} gains All that the plots show, so that they share a scale. */
function gainScale(gains) {
  const least = Math.max(0.5, Math.min(0.93, ...gains));
  const most = Math.min(100, Math.max(1.5, ...gains)) * 1.1;
  const steps = most > 9 ? [1, 3, 10, 30] : most > 4 ? [1, 2, 4, 8] : most > 2.1 ? [1, 1.5, 2, 3] : [1, 1.25, 1.5, 2];
  return {
    ticks: steps.filter(tick => tick < most),
    /** @param {number} gain */
    place: gain => asPercent(Math.min(1, Math.max(0, Math.log(gain / least) / Math.log(most / least)))),
  };
}

/** @param {Result} result @param {Target} target */
function switchOn(result, target) {
  if (!target.rules) return null;
  const unproved = target.unverified_rules > 0 && warning(
      `Rules without proof: ${target.unverified_rules} of ${target.rules}. ` +
      'Run colltune verify on enough nodes before you rely on them.');
  if (!target.switch_on)
    return [unproved, el('p.note', `The choices are in table.json; colltune writes no tuning file for ${result.mpi}.`)];
  const assumed = target === result.verification.library && result.assumptions.length > 0;
  return [unproved, assumed && warning(`Safe only for programs that meet ${result.assumptions.join(', ')}.`),
    el('h4', 'To switch it on'), el('pre.command', el('code', target.switch_on), '\u00a0…')];
}

/** Whether its samples are from an earlier day's work. @param {Result} result @param {Verdict} row */
const isOld = (result, row) => Date.parse(result.created) - Date.parse(row.raced ?? '') > 12 * 3600e3;

/** @param {Result} result @param {(target: string, collective: string) => void} show */
function verdictSection(result, show) {
  const targets = targetsOf(result).map(key => ({
    key,
    rows: result.verification[key].collectives
        .map(row => ({row, gain: row.gain ?? (row.rules && predictedGain(result, key, row.collective) || 0)}))
        .sort((a, b) => b.gain - a.gain),
  }));
  const {place, ticks} = gainScale(targets.flatMap(({rows}) => rows)
      .flatMap(({row, gain}) => gain ? [row.gain_low ?? gain, row.gain_high ?? gain] : []));
  const columns = targets.map(({key, rows}) => {
    const gaining = rows.filter(({gain}) => gain);
    const others = groupBy(rows.filter(({row, gain}) => !gain || isOld(result, row)),
        ({row, gain}) => gain ? `as measured earlier, on ${sayMoment(row.raced ?? '')}` : row.result);
    return el('div.target',
        el('h3', sayTarget(key), el('small', ownMember(TARGET_LEADS, key))),
        gaining.length > 0 && el('div.forest',
            gaining.map(({row, gain}) => button('button', [
              el('span.name', row.collective), gainBar(place, ticks, row, gain), el('strong', sayGain(gain)),
              el('small', gainRemark(row)),
            ], () => show(key, row.collective))),
            el('div', el('span'), el('span.axis', ticks.map(tick =>
              withStyle(el('span', `${tick}×`), {left: place(tick)}))))),
        el('div.others', [...others].map(([text, group]) => el(text.startsWith('WRONG') ? 'p.warning' : 'p.note',
            el('b', group.map(({row}) => row.collective).join(', ')), ` – ${text}`))),
        el('div', switchOn(result, result.verification[key])));
  });
  const raced = targets.some(({rows}) => rows.some(({row}) => row.gain));
  return section('verdict', 'Gain over the MPI’s default', raced ?
      'The default’s time over the tuned time, in fresh runs of the calls that stay tuned, with its 95% interval. ' +
      'All other calls keep the default.' :
      targets.some(({rows}) => rows.some(({gain}) => gain)) &&
      'The default’s time over the tuned time, as the models predict it for the calls that are tuned.',
  el('div.columns.targets', columns));
}
