// A whole report, as report.html and the dashboard both show it.
'use strict';

const MODELS = {hockney: 'Hockney', loggp: 'LogGP', refitted: 'Refitted', with_residual: 'Final model'};

const REASONS = {
  unsafe: 'Can break legal programs',
  unsafe_in_segments: 'In segments, can break legal programs',
  untimed: 'Not timed',
  unknown: 'A tuning file cannot name it',
};

const WHY_UNTIMED = {
  probe: 'It does not fit these layouts, or the search did not reach it',
  simulation: 'It does not fit these layouts, or the search did not reach it',
  recording: 'The recording lacks it, or the search did not reach it',
  import: 'The imported timings lack it',
};

const FAULTS = {wrong: 'Returned wrong data', crashed: 'Crashed', hung: 'Hung'};

/** @param {Result} result */
function errorSection(result) {
  const models = Object.keys(MODELS).filter(key => result.collectives.some(each => key in each.errors));
  /** @param {number | undefined} error @param {string} model */
  const cell = (error, model) => error === undefined ? '–' : el(
      model === 'with_residual' ? 'span.meter.final' : 'span.meter',
      el('span', sayPercent(error)), withStyle(el('i'), {'--share': asPercent(Math.min(1, error))}));
  const rows = result.collectives.map(({name, timings, errors}) => [
    name, ...models.map(key => cell(errors[key], key)).reverse(),
    sayNumber(errors.timings ?? timings),
  ]);
  return models.length > 0 && section('errors', 'Model error',
      'The median error on timings that were held out of the fit. The final model, which makes the decisions, is ' +
      'each algorithm’s formula refitted to its own timings, plus a smooth residual.',
      table(['Collective', ...models.map(key => wordFor(MODELS, key)).reverse(), '>Timings'], rows));
}

/** @param {Result} result */
function leftOutSection(result) {
  const faults = [...groupBy(result.faults, fault => `${fault.collective} ${fault.algorithm} ${fault.fault}`).values()]
      .map(([fault]) => [fault.collective, sayChoice(fault), el('strong.alarm', wordFor(FAULTS, fault.fault)),
        `${sayParameter('bytes', fault.bytes)} on ${sayLayout(fault)}`]);
  const algorithms = result.collectives.flatMap(({name, left_out: rows}) => rows.map(row => ({...row, name})))
      .sort((a, b) => Number(a.reason === 'untimed') - Number(b.reason === 'untimed'));
  const groups = groupBy(algorithms, row => `${row.reason} ${row.assumptions}`);
  const reasons = [...groups.values()].map(group => el('div.reason',
      el('div', el('strong', wordFor(REASONS, group[0].reason)),
          group[0].assumptions?.length ?
              el('small', 'Admitted by ', el('code', `--assume ${group[0].assumptions}`)) : null,
          group[0].reason === 'untimed' &&
              el('small', wordFor(WHY_UNTIMED, originOf(result)))),
      el('div', [...groupBy(group, row => row.name)].map(([name, rows]) =>
        el('p', el('b', name), ' ', rows.map(row => row.algorithm).join(', '))))));
  const dropped = [
    {count: (/** @type {Verdict} */ row) => row.withdrawn, title: 'Rules that did not hold',
      why: 'No faster than the default in paired samples'},
    {count: (/** @type {Verdict} */ row) => row.unraced, title: 'Rules that are not proved yet',
      why: 'The budget ended first, or their samples were too noisy'},
  ].map(({count, title, why}) => {
    const lines = Object.entries(result.verification).filter(([, target]) => target.collectives.some(count))
        .map(([key, target]) => el('p', el('b', sayTarget(key)), ' ',
            target.collectives.filter(count).map(row => `${row.collective} (${count(row)})`).join(', ')));
    return lines.length > 0 && el('div.reason', el('div', el('strong', title), el('small', why)), el('div', lines));
  });
  const parts = [faults.length > 0 && table(['Collective', 'Algorithm', 'Fault', 'First seen at'], faults),
    ...dropped, ...reasons];
  return section('left-out', 'Algorithms and rules that were left out', parts.some(Boolean) ? '' : 'Nothing.', parts);
}

/** @param {Result} result */
function provenanceSection(result) {
  const names = {mpi: 'MPI', build: 'Build', transports: 'Transports', cpu: 'Processor', hosts: 'Hosts'};
  const sources = {probe: 'measured', recording: 'from a recording', import: 'imported'};
  /** @type {[string, Content][]} */
  const facts = [
    ...Object.keys(names).map(key => /** @type {[string, Content]} */ (
      [wordFor(names, key),
        distinct(result.provenance.flatMap(run => run[key] ?? [])).map(text => el('p', text))])),
    ['Timings', [el('p', `${sayNumber(result.timings)} of collectives`), result.provenance.map(run =>
      el('p', `${sayMoment(run.started)}: ${wordFor(sources, run.source ?? '')}`))]],
    ['Search', result.search],
    ['Assumptions', result.assumptions.join(', ') || 'None: safe for every legal program'],
    ['Written', `${sayMoment(result.created)}, by colltune ${result.colltune}`],
    ['Thinned to fit', result.thinned.map(text => el('p', text))],
    ['Tuning files', result.files.map(file => downloadButton(file.name, async () => new Blob([file.text])))],
  ];
  return section('provenance', 'Provenance', '', el('dl',
      facts.filter(([, value]) => Array.isArray(value) ? value.length : value)
          .map(([name, value]) => [el('dt', name), el('dd', value)])));
}

/** @param {Result} result @returns {Content} */
function reportOf(result) {
  const explorer = explorerOf(result);
  const reveal = explorer?.reveal ?? (() => {});
  const facts = [result.mpi, result.headline.nodes > 0 && `up to ${sayLayoutInFull(result.headline)}`,
    ownMember(ORIGINS, originOf(result)), sayMoment(result.created)];
  return [
    el('header.title', el('h1', result.cluster), el('p.meta', facts.filter(Boolean).join(' · '))),
    setbackWarnings(result),
    answerSection(result),
    workloadSection(result, reveal),
    verdictSection(result, reveal),
    defaultsSection(result),
    explorer?.element,
    networkSection(result),
    errorSection(result),
    leftOutSection(result),
    provenanceSection(result),
  ];
}
