// One cluster: for each MPI, what has drifted, its tuning files, and its figures over time.
'use strict';

const PERIODS = {30: '30 days', 365: '1 year', all: 'All'};

/** @param {ListedMpi} mpi @param {(standing: Standing) => SeriesHistory} pastOf */
function mpiSection(mpi, pastOf) {
  const plots = el('div');
  const standings = inFigureOrder(mpi.series);
  const current = standings.filter(each => isCurrent(mpi, each));
  const others = standings.filter(each => !current.includes(each))
      .filter(each => pastOf(each).readings.some(({value}) => value !== 1));
  /** @param {number} first @param {number} last */
  const draw = (first, last) => {
    /** @param {Standing[]} some */
    const panels = some => el('div.histories', some.map(each => historyPanel(each, pastOf(each), first, last)));
    fill(plots, panels(current),
        current.length ? historyLegend() : el('p.note', 'Its runs have no latency, no bandwidth and no proved gain.'),
        others.length > 0 && el('details', el('summary', `Earlier gains (${others.length})`), panels(others)));
  };
  const element = el(`section.card.site.${toneOf(mpi.drift)}`, el('h2', el('span', mpi.mpi), statusBadge(mpi.drift)),
      latestRunLine(mpi), runFiles(mpi.id, mpi.files),
      mpi.drift.length > 0 && [flagList(mpi.drift), acceptForm(mpi.drift)], plots, acceptedLevels(mpi.series, pastOf));
  return {element, draw};
}

/**
 * All plots share one stretch of time, which ends with the cluster's latest run.
 * @param {ListedCluster} cluster @param {SeriesHistory[]} pasts @param {RunPage} page @param {string} days
 * @returns {Content}
 */
function clusterView(cluster, pasts, page, days) {
  /** @param {Standing} standing */
  const pastOf = standing => /** @type {SeriesHistory} */ (pasts.find(each => each.series === standing.series));
  const sections = driftedFirst(cluster.mpis).map(mpi => mpiSection(mpi, pastOf));
  const last = Date.parse(cluster.created);
  const oldestReadings = pasts.flatMap(each => each.readings.slice(-1));
  const earliest = Math.min(last, ...oldestReadings.map(each => Date.parse(each.created)));
  /** @param {string} period */
  const draw = period => sections.forEach(each =>
    each.draw(Number(period) > 0 ? Math.max(earliest, last - Number(period) * DAY_MS) : earliest, last));
  /** @param {string} period */
  const choose = period => {
    history.replaceState(null, '', hashOf({cluster: cluster.cluster, days: period}));
    draw(period);
  };
  draw(days);
  return [
    el('nav.trail', link({}, 'Clusters')),
    el('header.title.with-period', el('div', el('h1', cluster.cluster), el('p.meta', sayCount(cluster.runs, 'run'))),
        last - earliest > 30 * DAY_MS &&
            picker('Period', Object.keys(PERIODS), days, choose, key => wordFor(PERIODS, key))),
    sections.map(({element}) => element),
    section('recent', 'Runs', 'Tick two runs, of this cluster or of another, to compare them.',
        runsTable(page, {runs: cluster.cluster})),
  ];
}
