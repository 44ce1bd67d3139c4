// The first page: has anything changed on any cluster?
'use strict';

const GAUGE_REACH = Math.log(1.7);

/** The latest value as a dot, and the baseline's limits as a band. @param {Standing} standing */
function gaugeOf(standing) {
  /** @param {number} value */
  const place = value =>
    asPercent(0.5 + Math.max(-1, Math.min(1, Math.log(value / standing.baseline) / GAUGE_REACH)) / 2);
  return withStyle(el(`span.gauge.${toneOf([standing].filter(isFlagged))}`, el('i')),
      {'--low': place(standing.low), '--high': place(standing.high), '--value': place(standing.value)});
}

/** @param {Standing} standing */
const standingRow = standing => el('li',
    el('span.figure', sayFigure(standing)), el('strong', figureOf(standing).say(standing.value)), changeBadge(standing),
    el('small.baseline', sayBaseline(standing)), gaugeOf(standing),
    isFlagged(standing) && el('small.duration', `drift ${sayDuration(standing)}`));

/** The gain on tuned calls says little more than the overall one, unless it has drifted. @param {ListedMpi} mpi */
function mainStandings(mpi) {
  const current = inFigureOrder(mpi.series.filter(each => isCurrent(mpi, each)));
  return current.filter(each => isFlagged(each) ||
      !current.some(other => other !== each && other.figure === `${figureOf(each).target}_overall_gain`));
}

/** @param {ListedMpi} mpi */
function mpiSummary(mpi) {
  const standings = mainStandings(mpi);
  return el('div.mpi', el('h3', mpi.mpi), latestRunLine(mpi), el('ul.standings', standings.map(standingRow)),
      !standings.some(each => figureOf(each).target) && el('p.note', 'Its latest run proved no gain.'),
      runFiles(mpi.id, mpi.files, false));
}

/** @param {ListedCluster} cluster */
const clusterCard = cluster => el(`section.card.site.${toneOf(cluster.drift)}${cluster.mpis[1] ? '.broad' : ''}`,
    el('h2', link({cluster: cluster.cluster}, cluster.cluster),
        cluster.runs > cluster.mpis.length ? statusBadge(cluster.drift) : el('span.badge', 'First run'),
        el('small', link({cluster: cluster.cluster}, cluster.drift.length ? 'Review' : 'History'))),
    el('div.mpis', driftedFirst(cluster.mpis).map(mpiSummary)));

function emptyView() {
  const url = location.href.replace(/\/?(#.*)?$/, '');
  return section('clusters', 'No runs yet',
      'Send a calibration here, with the upload token from the server’s dashboard folder:',
      el('pre.command', el('code', `colltune upload --token-file upload.token ${url}`)));
}

/** @param {ListedCluster[]} clusters @returns {Content} */
function overviewView(clusters) {
  if (!clusters.length) return emptyView();
  const drifted = clusters.filter(cluster => cluster.drift.length).length;
  const runs = clusters.reduce((sum, cluster) => sum + cluster.runs, 0);
  return [
    el('header.title',
        el('h1', drifted ? `${sayCount(drifted, 'cluster')} ${drifted === 1 ? 'has' : 'have'} drifted` :
                           'No cluster has drifted'),
        el('p.meta', `${sayCount(clusters.length, 'cluster')} · ${sayCount(runs, 'run')}. `,
            'A dot is a figure’s latest value, and the band is the usual range around its baseline.')),
    el('div.sites', driftedFirst(clusters).map(clusterCard)),
  ];
}
