// Each way's gain collective by collective, and why the rest keeps the default.
'use strict';

const TARGET_LEADS = {
  library: 'The MPI’s own algorithms, chosen better',
  selector: 'colltune’s algorithms, preloaded into the job',
};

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

/** One line of a forest plot. @param {ReturnType<gainScale>} scale @param {Gain} gain @param {boolean} predicted */
function gainBar({place, ticks}, {mean, low, high}, predicted) {
  const kind = predicted ? '.predicted' : '';
  return el('span.track',
      ticks.map(tick => withStyle(el(tick === 1 ? 'i.rule.even' : 'i.rule'), {left: place(tick)})),
      withStyle(el(`i.interval${kind}`),
          {'--from': place(low ?? Math.min(1, mean)), '--to': place(high ?? Math.max(1, mean))}),
      withStyle(el(`i.mean${kind}`), {left: place(mean)}));
}

/** @param {Gains} gains */
function gainRemark({predicted, overall, tuned}) {
  if (!tuned) return 'predicted';
  if (!overall) return `over ${sayCount(tuned.calls ?? 0, 'tuned call')} alone`;
  const doubt = predicted ? ', predicted' : (tuned.low ?? 0) > 1 ? '' : ', not clear';
  return `${sayGain(tuned.mean)} on ${sayCount(tuned.calls ?? 0, 'tuned call')}${doubt}`;
}

/** The tuned collectives, by falling gain. @param {Result} result @param {Way} way */
function gainLines(result, {key, target}) {
  return target.collectives.filter(row => row.rules).map(row => {
    const gains = collectiveGains(result, key, row);
    return {row, gains, shown: gains.overall ?? gains.tuned ?? {mean: 1}};
  }).sort((a, b) => b.shown.mean - a.shown.mean);
}

/** Which gains are from an earlier day's work. @param {Result} result @param {Target} target */
function earlierGains(result, target) {
  const old = target.collectives.filter(row => Date.parse(result.created) - Date.parse(row.raced ?? '') > 12 * 3600e3);
  return [...groupBy(old, row => sayMoment(row.raced ?? ''))].map(([moment, rows]) =>
    el('p.note', `${rows.map(row => row.collective).join(', ')}: as measured on ${moment}.`));
}

/** @param {Way} way */
function sayWayGain({gains: {predicted, overall, tuned}, target: {application, rules, unverified_rules: unproved}}) {
  if (!rules) return 'No rules: every call keeps the default.';
  const gains = [overall ? `${sayGain(overall.mean)} overall` : tuned && `${sayGain(tuned.mean)} on tuned calls`,
    application && `${sayGain(application.gain)} for the workload`, predicted && 'predicted'].filter(Boolean);
  const proof = unproved === rules ? ', with no proof' : unproved ? `, ${sayNumber(unproved)} without proof` : '';
  return `${gains.join(', ')}. ${sayCount(rules, 'rule')}${proof}.`;
}

/** @param {Result} result @param {Go} reveal */
function verdictSection(result, reveal) {
  const ways = waysOf(result).map(way => ({way, lines: gainLines(result, way)}));
  const shown = ways.flatMap(({lines}) => lines).map(line => line.shown);
  const scale = gainScale(shown.flatMap(({mean, low, high}) => [low ?? mean, high ?? mean]));
  const columns = ways.map(({way, lines}, rank) => {
    const steps = rank > 0 ? commandsOf(result, way) : [];
    return el('div.target',
        ways.length > 1 && el('h3', sayTarget(way.key), el('small', ownMember(TARGET_LEADS, way.key))),
        el('p.total', sayWayGain(way)),
        lines.length > 0 && el('div.forest',
            lines.map(({row, gains, shown}) => button('button', [
              el('span.name', row.collective, ' ', el('small', gainRemark(gains))),
              gainBar(scale, shown, gains.predicted), el('strong', sayGain(shown.mean)),
            ], () => reveal({target: way.key, collective: row.collective}))),
            el('div', el('span'), el('span.axis', scale.ticks.map(tick =>
              withStyle(el('span', `${tick}×`), {left: scale.place(tick)}))))),
        earlierGains(result, way.target),
        steps.length > 0 && el('details', el('summary', `To use ${sayWay(way)} instead`), steps,
            el('h4', 'What it risks'), el('ul', risksOf(result, way))));
  });
  return shown.length > 0 && section('verdict', 'Gain by collective',
      'The default’s time over the tuned time, with untuned calls as 1×. A full marker is from fresh runs on all ' +
      'ranks, with its 95% interval; a hollow one is predicted. A program gains only while it is in these calls.',
      el('div.columns', columns));
}

/**
 * As in the summary: collectives with the same reason and cure share a line.
 * @param {Target} target
 */
function defaultsOf(target) {
  /** @param {Verdict} row */
  const adviceFor = row => row.advice ?? (row.rules ? '' : row.result);
  return [...groupBy(target.collectives.filter(adviceFor), adviceFor)].map(([advice, rows]) => ({
    advice,
    names: rows.map(row => `${row.rules ? 'some of ' : ''}${row.collective}`).join(', '),
    stake: Math.max(...rows.map(row => row.possible_gain ?? 1)),
    curable: !advice.startsWith('no gain'),
  })).sort((a, b) => Number(b.curable) - Number(a.curable) || b.stake - a.stake);
}

/** What could be mended, the largest gain first. @param {Result} result */
function curesOf(result) {
  const keys = targetsOf(result);
  return keys.flatMap(key => defaultsOf(result.verification[key]).map(line => ({...line, key})))
      .filter(line => line.curable).sort((a, b) => b.stake - a.stake)
      .map(({key, names, advice}) =>
        [el('b', names), keys.length > 1 && ` (${sayTarget(key).toLowerCase()})`, ' – ', withOptionsAsCode(advice)]);
}

/** @param {Result} result */
function defaultsSection(result) {
  const columns = waysOf(result).map(({key, target}, _, ways) => {
    const lines = defaultsOf(target);
    return lines.length > 0 && el('div', ways.length > 1 && el('h3', sayTarget(key)),
        el('dl', lines.map(({names, advice}) => [el('dt', names), el('dd', withOptionsAsCode(advice))])));
  });
  return columns.some(Boolean) && section('defaults', 'Left at the default',
      'Why these calls are not tuned, and what would change that.', el('div.columns', columns));
}

/** Verification found these; their rules are gone. @param {Result} result */
const setbackWarnings = result => Object.entries(result.verification).flatMap(([key, target]) =>
  target.collectives.filter(row => row.result.startsWith('WRONG'))
      .map(row => warning(`${sayTarget(key)}, ${row.collective}: ${row.result}.`)));
