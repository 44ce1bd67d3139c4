// The watched figures, and how the dashboard speaks of them and links to its views.
'use strict';

/** @param {number} gain */
const sayProvedGain = gain => gain === 1 ? 'none proved' : sayGain(gain);

/** @type {WatchedFigure[]} */
const FIGURES = [
  {key: 'latency_us', name: 'Latency', say: sayTime},
  {key: 'bandwidth_mb_per_s', name: 'Bandwidth', say: sayBandwidth},
  ...['library', 'selector'].flatMap(target => [
    {key: `${target}_overall_gain`, name: `${sayTarget(target)}, overall gain`, say: sayProvedGain, target},
    {key: `${target}_gain`, name: `${sayTarget(target)}, gain on tuned calls`, say: sayProvedGain, target},
  ]),
];

/** @param {Standing} standing */
const figureOf = standing => /** @type {WatchedFigure} */ (FIGURES.find(({key}) => key === standing.figure));

/** @param {object} headline Or a listed run. @param {string} key @returns {number | undefined} */
const figureIn = (headline, key) => /** @type {Record<string, number>} */ (headline)[key] || undefined;

/** @param {Standing} standing */
const isFlagged = standing => standing.worse !== undefined;

/** @param {Standing[]} standings */
const inFigureOrder = standings => FIGURES.flatMap(({key}) => standings.filter(each => each.figure === key));

/**
 * Whether a series tells how the MPI stands today: a gain of an earlier setup does not, nor one that never was.
 * @param {ListedMpi} mpi @param {Standing} standing
 */
const isCurrent = (mpi, standing) => isFlagged(standing) || !figureOf(standing).target ||
    (standing.run === mpi.id && (standing.value !== 1 || standing.baseline !== 1));

/** A gain's setup is too long for a title. @param {Standing} standing */
const sayFigure = standing => [figureOf(standing).name, !figureOf(standing).target && standing.setup]
    .filter(Boolean).join(' ');

/** @param {Standing} standing */
const sayBaseline = standing => `baseline ${figureOf(standing).say(standing.baseline)}, ` +
    (standing.baseline_runs < 3 ? `from only ${sayCount(standing.baseline_runs, 'run')}` :
                                  `noise ±${Math.round(100 * standing.noise)}%`);

/** @param {Standing} flag */
function sayDuration(flag) {
  if (flag.state === 'unconfirmed') return 'in one run so far';
  const since = flag.since ? `since ${sayDay(flag.since)} (${sayCount(flag.runs ?? 0, 'run')})` : 'for over 100 runs';
  return flag.state === 'recovering' ? `${since}, but recovering` : since;
}

/** @param {Standing} flag */
function sayFlag(flag) {
  const {say, target} = figureOf(flag);
  const verdict = target && flag.value <= 1 && flag.baseline > 1 ? 'lost' : flag.worse ? 'worse' : 'better';
  return `${sayFigure(flag)}: ${verdict} ${sayDuration(flag)}. ` +
      `Now ${say(flag.value)}, against a baseline of ${say(flag.baseline)}.`;
}

/** @param {Standing[]} flags */
const toneOf = flags => flags.some(flag => flag.worse && flag.state !== 'unconfirmed') ? 'worse' :
    flags.some(flag => flag.worse) ? 'unconfirmed' : flags.length ? 'better' : 'steady';

/** The most urgent first. */
const TONES = {worse: 'Drift', unconfirmed: 'Drift, unconfirmed', better: 'Drift, for the better', steady: 'No drift'};

/** @param {Standing[]} flags */
const statusBadge = flags => el(`span.badge.${toneOf(flags)}`, TONES[toneOf(flags)]);

/** @template {ListedRun} T @param {T[]} items Clusters or MPIs. */
const driftedFirst = items => Object.keys(TONES).flatMap(tone => items.filter(({drift}) => toneOf(drift) === tone));

/** @param {Standing} standing */
const changeBadge = standing =>
  el(isFlagged(standing) ? `span.badge.${toneOf([standing])}` : 'span.change', sayChange(standing.change));

/** @param {Standing[]} flags */
const flagList = flags => el('ul.flags', inFigureOrder(flags).map(flag => el('li', changeBadge(flag), sayFlag(flag))));

/** A nightly job that has stopped is a change too. @param {string} time */
function sayAge(time) {
  const days = Math.floor((Date.now() - Date.parse(time)) / 864e5);
  return days < 2 ? sayDay(time) : `${sayCount(days, 'day')} ago`;
}

/** @param {ListedMpi} mpi */
const latestRunLine = mpi => el('p.note', `${sayCount(mpi.runs, 'run')}; `, link({run: mpi.id}, 'latest report'),
    `, ${sayAge(mpi.created)}`, mpi.warnings > 0 && [' ', el('span.badge', sayCount(mpi.warnings, 'warning'))]);

/** @param {Place} place */
const hashOf = place => `#${queryOf(place)}`;

/** @param {Place} place @param {Content} label */
const link = (place, label) => withAttributes(el('a', label), {href: hashOf(place)});
