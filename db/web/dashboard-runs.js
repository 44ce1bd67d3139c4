// Tables of runs, and picking two of them.
'use strict';

/** They last from view to view, so that the two can be of any clusters. @type {ListedRun[]} */
let pickedRuns = [];

/** @param {ListedRun | Result} run */
const sayRun = run => `${run.cluster}, ${sayMoment(run.created)}`;

/** Brings the tray and the ticks up to date. @param {ListedRun[]} runs */
function setPickedRuns(runs) {
  pickedRuns = runs;
  for (const box of document.querySelectorAll('input'))
    if (box.dataset.run) box.checked = runs.some(({id}) => String(id) === box.dataset.run);
  const [older, newer] = [...runs].sort((a, b) => a.created.localeCompare(b.created) || a.id - b.id);
  const compare = () => {
    location.hash = hashOf({compare: older.id, with: newer.id});
    setPickedRuns([]);
  };
  const tray = /** @type {HTMLElement} */ (document.getElementById('tray'));
  fill(tray, runs.length > 0 && el('div', el('p', runs.map(run => el('span', sayRun(run)))),
      newer ? button('button.primary', 'Compare', compare) : link({runs: ''}, 'Tick a second run, of any cluster'),
      button('button.plain', 'Clear', () => setPickedRuns([]))));
}

/** @param {ListedRun} run */
function pickBox(run) {
  const box = /** @type {HTMLInputElement} */ (withAttributes(el('input'),
      {'type': 'checkbox', 'aria-label': `Compare run ${run.id}`, 'data-run': String(run.id)}));
  box.checked = pickedRuns.some(({id}) => id === run.id);
  box.addEventListener('change', () =>
    setPickedRuns(box.checked ? [...pickedRuns.slice(-1), run] : pickedRuns.filter(({id}) => id !== run.id)));
  return box;
}

/** The first of the figures that the run has. @param {ListedRun} run @param {WatchedFigure[]} figures */
function runCell(run, figures) {
  const figure = figures.find(({key}) => figureIn(run, key));
  const [flag] = inFigureOrder(run.drift.filter(each => figures.includes(figureOf(each))));
  const remark = figure?.target ? figure === figures[0] ? 'overall' : 'on tuned calls' : run.path;
  return [flag && changeBadge(flag), ' ',
    figure ? [figure.say(figureIn(run, figure.key) ?? 0), el('small', remark)] : flag ? sayProvedGain(1) : '–'];
}

/** @param {RunPage} page @param {Place} place Of the list. @returns {Content} */
function runsTable({runs, more}, place) {
  const columns = [...groupBy(FIGURES, ({name, target}) => target ? sayTarget(target) : name)];
  const rows = runs.map(run => [
    el('div.run', pickBox(run), el('div', link({run: run.id}, place.runs ? sayMoment(run.created) : sayRun(run)),
        el('small', [run.mpi, run.nodes && sayLayout(run)].filter(Boolean).join(' · ')))),
    ...columns.map(([, figures]) => runCell(run, figures)),
  ]);
  return [el('div.run-list', table(['Run', ...columns.map(([name]) => `>${name}`)], rows)),
    more && el('p.note', link({...place, before: runs[runs.length - 1].id}, 'Older runs'))];
}

/** @param {ListedCluster[]} clusters @param {string} only Empty for all. @param {RunPage} page @returns {Content} */
const runsView = (clusters, only, page) => [
  el('header.title', el('h1', only ? `Runs of ${only}` : 'Runs of all clusters'),
      el('p.meta', 'Tick two runs to compare them. A tick stays while you look at other clusters.')),
  withAttributes(el('nav.filter', ['', ...clusters.map(({cluster}) => cluster)].map(name =>
    withAttributes(link({runs: name}, name || 'All'), {'aria-current': String(name === only)}))),
  {'aria-label': 'Clusters'}),
  el('section.card', runsTable(page, {runs: only})),
];

/**
 * @param {string} id @param {Result} result @param {ListedRun | undefined} previous Of the same MPI.
 * @param {Standing[]} flags Those that are up now. @returns {Content}
 */
const runView = (id, result, previous, flags) => [
  el('nav.trail', link({}, 'Clusters'), link({cluster: result.cluster}, result.cluster),
      previous && el('span.actions', link({compare: previous.id, with: id}, 'Compare with the run before'))),
  el('div.run-bar', flags.length > 0 && el('p', statusBadge(flags), ' ', link({cluster: result.cluster},
      `${sayCount(flags.length, 'figure')} of this cluster and MPI ${flags.length === 1 ? 'is' : 'are'} flagged now`)),
  runFiles(id, result.files.map(({name}) => name))),
  reportOf(result),
];
