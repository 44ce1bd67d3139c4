// The dashboard's lists: all clusters, and one cluster's runs over time.
'use strict';

/** @type {{key: Figure, name: string, say: (value: number) => string}[]} */
const FIGURES = [
  {key: 'latency_us', name: 'Latency', say: sayTime},
  {key: 'bandwidth_mb_per_s', name: 'Bandwidth', say: sayBandwidth},
  {key: 'library_gain', name: 'Gain, tuning file', say: sayGain},
  {key: 'selector_gain', name: 'Gain, selector', say: sayGain},
];

/** @param {Record<string, string | number>} place */
const hashOf = place => `#${new URLSearchParams(Object.entries(place).map(([key, value]) => [key, String(value)]))}`;

/** @param {Record<string, string | number>} place @param {Content} label */
const link = (place, label, kind = 'a') => withAttributes(el(kind, label), {href: hashOf(place)});

/** @param {Run} run @param {Figure} key */
const driftOf = (run, key) => run.drift.find(each => each.figure === key);

/** @param {Run} run @param {typeof FIGURES[0]} figure */
function figureOf(run, {key, say}) {
  const value = run[key];
  const drift = driftOf(run, key);
  return value === undefined ? '–' : [drift && el('span.badge.drift', sayChange(drift.change)), ' ', say(value)];
}

/** @param {Run} run */
const sayDrift = run => FIGURES.flatMap(({key, name}) => {
  const drift = driftOf(run, key);
  return drift ? `${name} ${sayChange(drift.change)}` : [];
}).join('; ');

/** @param {Run[]} clusters Each one's latest run. @returns {Content} */
function clustersView(clusters) {
  if (!clusters.length) {
    const url = location.href.replace(/\/?(#.*)?$/, '');
    return section('clusters', 'No runs yet',
        'Send a calibration here, with the upload token from the server’s dashboard folder:',
        el('pre.command', el('code', `colltune upload --token-file upload.token ${url}`)));
  }
  const drifting = clusters.filter(run => run.drift.length);
  const runs = clusters.reduce((sum, run) => sum + (run.runs ?? 0), 0);
  const cards = [...drifting, ...clusters.filter(run => !run.drift.length)].map(run => link({cluster: run.cluster}, [
    el('h2', el('span', run.cluster), run.drift.length > 0 && el('span.badge.drift', 'Drift'),
        run.warnings > 0 && el('span.badge', sayCount(run.warnings, 'warning'))),
    el('p.meta', [run.mpi, run.nodes && sayLayoutInFull(run)].filter(Boolean).join(' · ')),
    el('dl', FIGURES.map(figure => [el('dt', figure.name), el('dd', figure.key in run ? figureOf(run, figure) :
        el('small', figure.key.endsWith('gain') ? 'none verified' : 'not measured'))])),
    el('p.note', `${sayCount(run.runs ?? 0, 'run')}, the latest on ${sayDay(run.created)}`),
  ], run.drift.length ? 'a.card.cluster.drifting' : 'a.card.cluster'));
  return [
    el('header.title', el('h1', 'Clusters'),
        el('p.meta', `${sayCount(clusters.length, 'cluster')} · ${sayCount(runs, 'run')}`),
        el('p.sentence', drifting.length ? `${sayCount(drifting.length, 'cluster')} drifted in the latest run.` :
                                           'No cluster drifted in its latest run.')),
    el('div.cards', cards),
  ];
}

/** @param {Run[]} runs The newest first. @param {string} title @param {typeof FIGURES} figures */
function trendPanel(runs, title, figures) {
  const families = groupBy(runs, run => run.mpi.replace(/-?\d.*/, ''));
  const lines = figures.flatMap(({key, name}) => [...families].map(([family, own]) => ({
    key, own: own.filter(run => run[key] !== undefined),
    name: [figures.length > 1 && name.replace(/.*, /, ''), families.size > 1 && family]
        .filter(Boolean).join(', ') || name,
  }))).filter(({own}) => own.length);
  /** @param {Run[]} some @param {Figure} key */
  const points = (some, key) => some.map(run => ({x: Date.parse(run.created), y: run[key] ?? 0}));
  const flagged = lines.flatMap(({key, own}) => points(own.filter(run => driftOf(run, key)), key));
  const first = Date.parse(runs[runs.length - 1].created);
  const last = Date.parse(runs[0].created);
  const margin = Math.max(0.04 * (last - first), 60e3);
  const days = (last - first) / 864e5;
  /** @type {Intl.DateTimeFormatOptions} */
  const format = days > 365 ? {month: 'short', year: 'numeric'} : days > 3 ? {day: 'numeric', month: 'short'} :
      {hour: '2-digit', minute: '2-digit'};
  /** @type {Axis} */
  const time = {
    say: ms => new Date(ms).toLocaleString('en-GB', {...format, timeZone: 'UTC'}),
    sayExactly: ms => sayMoment(new Date(ms).toISOString()),
    range: {min: first - margin, max: last + margin},
    ticks: {maxTicksLimit: 6, includeBounds: false},
  };
  const ring = {...DEFAULT_LOOK, colour: ALARM, symbol: '◯'};
  const range = figures[0].say === sayGain ? {suggestedMin: 1} : {beginAtZero: true, grace: '8%'};
  return el('div', el('h3', title), !lines.length ? el('p.note', 'No run has this figure.') : [
    plot(`${title} over time`, time, {say: figures[0].say, range, ticks: {maxTicksLimit: 6}}, [
      ...lines.map(({key, own, name}, i) => dotSeries(name, lookAt(i), points(own, key),
          {showLine: true, borderColor: lookAt(i).colour, borderWidth: 1.5, pointRadius: 2.5})),
      dotSeries('drift', ring, flagged,
          {backgroundColor: 'transparent', borderColor: ALARM, borderWidth: 2, pointRadius: 8, clip: false}),
    ]),
    el('div.legend', lines.length > 1 && lines.map(({name}, i) => legendEntry(lookAt(i), name)),
        flagged.length > 0 && legendEntry(ring, 'drift')),
  ]);
}

/** @param {Run[]} runs */
function runsTable(runs) {
  /** @type {Run[]} */
  let ticked = [];
  const compare = button('button.primary', 'Compare', () => {
    const [newer, older] = runs.filter(run => ticked.includes(run));
    location.hash = hashOf({compare: older.id, with: newer.id});
  });
  const rows = runs.map(run => {
    const box = withAttributes(el('input'), {'type': 'checkbox', 'aria-label': `Compare run ${run.id}`});
    box.addEventListener('change', () => {
      ticked = ticked.includes(run) ? ticked.filter(other => other !== run) : [...ticked, run];
      compare.toggleAttribute('disabled', ticked.length !== 2);
    });
    return [box, link({run: run.id}, sayMoment(run.created)), run.mpi, run.nodes ? sayLayout(run) : '–',
      ...FIGURES.map(figure => figureOf(run, figure))];
  });
  compare.toggleAttribute('disabled', true);
  return [el('p.actions', compare, el('span.note', 'Tick two runs to compare them.')),
    table(['', 'Run', 'MPI', 'Layout', ...FIGURES.map(({name}) => `>${name}`)], rows)];
}

/** @param {Run[]} runs Of one cluster, the newest first. @param {boolean} more @returns {Content} */
function clusterView(runs, more) {
  const [latest] = runs;
  return [
    el('nav.trail', link({}, 'Clusters')),
    el('header.title', el('h1', latest.cluster), el('p.meta', `${latest.mpi} · ${sayCount(runs.length, 'run')} shown`)),
    latest.drift.length > 0 &&
        warning(`The run of ${sayDay(latest.created)} has drifted from those before it. ${sayDrift(latest)}.`),
    section('trends', 'Over time',
        'Drift is a change by a factor of over 1.2 from the median of the runs before, and beyond their scatter.',
        el('div.columns.trends', trendPanel(runs, 'Latency', FIGURES.slice(0, 1)),
            trendPanel(runs, 'Bandwidth', FIGURES.slice(1, 2)), trendPanel(runs, 'Gain', FIGURES.slice(2)))),
    section('runs', 'Runs', '', runsTable(runs),
        more && el('p', link({cluster: latest.cluster, before: runs[runs.length - 1].id}, 'Older runs'))),
  ];
}
