// A series over time, against its baseline.
'use strict';

const MINUTE_MS = 60e3;
const HOUR_MS = 60 * MINUTE_MS;
const DAY_MS = 24 * HOUR_MS;
const MONTH_MS = 30.44 * DAY_MS;
const FIRST_MONDAY_MS = 4 * DAY_MS;
const MOST_TIME_TICKS = 5;
const MOST_MARKED_RUNS = 60;
const BAND_COLOUR = '#dcebf5';

/** Whole numbers of months, from January 1970 on. @param {number} from @param {number} to */
function monthTicks(from, to) {
  const months = (to - from) / MONTH_MS / MOST_TIME_TICKS;
  const stride = [1, 2, 3, 6].find(each => each >= months) ?? 12 * Math.ceil(months / 12);
  const first = stride * Math.floor(from / MONTH_MS / stride);
  return Array.from({length: MOST_TIME_TICKS + 3}, (_, i) => Date.UTC(1970, first + i * stride));
}

/** Its ticks are on round moments of UTC. @param {number} first @param {number} last @returns {Axis} */
function calendarAxis(first, last) {
  const margin = Math.max(0.04 * (last - first), MINUTE_MS);
  const [min, max] = [first - margin, last + margin];
  const step = [...[1, 5, 15, 30].map(n => n * MINUTE_MS), ...[1, 3, 6, 12].map(n => n * HOUR_MS),
    ...[1, 2, 7, 14].map(n => n * DAY_MS)].find(each => each * MOST_TIME_TICKS >= max - min);
  const ticks = !step ? monthTicks(min, max) : Array.from({length: MOST_TIME_TICKS + 1},
      (_, i) => FIRST_MONDAY_MS + step * (Math.ceil((min - FIRST_MONDAY_MS) / step) + i));
  /** @param {number} ms @returns {Intl.DateTimeFormatOptions} */
  const formatAt = ms => !step ? {month: 'short', year: 'numeric'} :
      ms % DAY_MS ? {hour: '2-digit', minute: '2-digit'} : {day: 'numeric', month: 'short'};
  /** @param {{ticks: {value: number}[]}} built */
  const afterBuildTicks = built => {
    built.ticks = ticks.filter(tick => tick >= min && tick <= max).map(value => ({value}));
  };
  return {
    title: step && step < DAY_MS ? `${distinct([first, last].map(sayDay)).join(' to ')}, UTC` : undefined,
    say: ms => new Date(ms).toLocaleString('en-GB', {...formatAt(ms), timeZone: 'UTC'}),
    sayExactly: ms => sayMoment(new Date(ms).toISOString()),
    range: {min, max, afterBuildTicks},
  };
}

/** @type {Record<string, Look>} */
const HISTORY_LOOKS = {
  'run': {...DEFAULT_LOOK, colour: COLOURS[0]},
  'flagged': {...DEFAULT_LOOK, colour: ALARM, marker: 'triangle', symbol: '▲'},
  'outlier': {...DEFAULT_LOOK, colour: MUTED, marker: 'rect', symbol: '■'},
  'accepted': {...DEFAULT_LOOK, colour: COLOURS[2], marker: 'rectRot', symbol: '◆'},
  'baseline': {...DEFAULT_LOOK, colour: MUTED, symbol: '┄'},
  'usual range': {...DEFAULT_LOOK, colour: BAND_COLOUR, symbol: '█'},
};

const historyLegend = () =>
  el('div.legend', Object.entries(HISTORY_LOOKS).map(([name, look]) => legendEntry(look, name)));

/** @param {Standing} standing @param {SeriesHistory} past @param {number} first @param {number} last */
function historyPlot(standing, past, first, last) {
  const readings = past.readings.filter(each => Date.parse(each.created) >= first).reverse();
  if (!readings.length) return el('p.note', `Last measured on ${sayDay(standing.created)}.`);
  const isDense = readings.length > MOST_MARKED_RUNS;
  /** @param {Reading[]} some @param {'value' | 'baseline' | 'low' | 'high'} key */
  const points = (some, key = 'value') => some.map(each => ({x: Date.parse(each.created), y: each[key]}));
  /** It holds until the next run. @param {string} name @param {'baseline' | 'low' | 'high'} key @param {object} more */
  const level = (name, key, more) => lineSeries(name, HISTORY_LOOKS.baseline,
      [...points(readings, key), {x: last, y: standing[key]}], {stepped: true, borderWidth: 0, order: 2, ...more});
  /** @param {string} name @param {(reading: Reading) => boolean} test */
  const marks = (name, test) => dotSeries(name, HISTORY_LOOKS[name], points(readings.filter(test)),
      isDense && name === 'flagged' ? {pointRadius: 3, borderWidth: 0} : {});
  const figure = figureOf(standing);
  const values = {say: figure.target ? sayGain : figure.say, range: {grace: '5%'}, ticks: {maxTicksLimit: 5}};
  return plot(`${sayFigure(standing)} over time`, calendarAxis(first, last), values, [
    marks('accepted', reading => past.acceptances.some(({run}) => run === reading.run)),
    marks('flagged', ({state}) => state !== 'steady' && state !== 'outlier'),
    marks('outlier', ({state}) => state === 'outlier'),
    lineSeries('run', HISTORY_LOOKS.run, points(readings), {borderWidth: 1.2, pointRadius: isDense ? 0 : 2}),
    level('baseline', 'baseline', {borderWidth: 1, borderDash: [4, 3], order: 1}),
    level('usual range, from', 'low', {}),
    level('usual range, to', 'high', {fill: '-1', backgroundColor: BAND_COLOUR}),
  ]);
}

/** @param {Standing} standing @param {SeriesHistory} past @param {number} first @param {number} last */
const historyPanel = (standing, past, first, last) => el('figure.history',
    el('figcaption', el('b', sayFigure(standing)),
        el('p', el('strong', figureOf(standing).say(standing.value)), ' ', changeBadge(standing),
            el('small', ` · ${sayBaseline(standing)}`))),
    historyPlot(standing, past, first, last),
    figureOf(standing).target && el('p.note', standing.setup),
    past.more && el('p.note', `The latest ${sayCount(past.readings.length, 'run')}.`));
