// Colours, and all that knows of Chart.js.
'use strict';

// Okabe and Ito's colours, then three of Paul Tol's: both sets were made for colour-blind readers.
// Each also has a marker of its own, and maps name their algorithms, so no meaning rests on colour.
const COLOURS = ['#0072b2', '#e69f00', '#009e73', '#cc79a7', '#56b4e9', '#d55e00', '#332288', '#999933', '#882255'];
const PALE_COLOURS = ['#e69f00', '#cc79a7', '#56b4e9', '#999933'];
const MARKERS = [['rect', '■'], ['triangle', '▲'], ['rectRot', '◆'], ['circle', '●']];
const INK = '#1b2430';
const MUTED = '#5a6675';
const GRID = '#e9edf2';
const ALARM = '#b3400a';

/** @type {Look} */
const DEFAULT_LOOK = {colour: INK, ink: '#fff', marker: 'circle', symbol: '●'};

/** @param {number} index @returns {Look} */
function lookAt(index) {
  const colour = COLOURS[index % COLOURS.length];
  const [marker, symbol] = MARKERS[index % MARKERS.length];
  return {colour, ink: PALE_COLOURS.includes(colour) ? INK : '#fff', marker, symbol};
}

/** @param {Look} look @param {Content} label */
const legendEntry = (look, label) => el('span.entry', withStyle(el('i', look.symbol), {color: look.colour}), label);

/** @param {string} kind Further classes. @param {string} colour @param {...Content} label */
const swatchEntry = (kind, colour, ...label) =>
  el('span.entry', withStyle(el(`i.swatch${kind}`), {'--colour': colour}), el('span', label));

/** @param {string} label @param {Look} look @param {Point[]} data @param {object} [more] */
const lineSeries = (label, look, data, more) =>
  ({label, data, showLine: true, borderColor: look.colour, backgroundColor: look.colour, borderWidth: 1.6,
    pointRadius: 0, pointHitRadius: 3, ...more});

/** @param {string} label @param {Look} look @param {Point[]} data @param {object} [more] */
const dotSeries = (label, look, data, more) =>
  ({label, data, pointStyle: look.marker, backgroundColor: look.colour, borderColor: '#fff', borderWidth: 1,
    pointRadius: look.marker === 'circle' ? 4 : 5, pointHoverRadius: 7, order: -1, ...more});

/**
 * A dashed line at `x`, as high as the points.
 * @param {string} label @param {Look} look @param {number} x @param {Point[]} points
 */
function uprightSeries(label, look, x, points) {
  const heights = points.map(point => point.y).filter(y => y > 0).sort((a, b) => a - b);
  return lineSeries(label, look, [heights[0], heights[heights.length - 1]].map(y => ({x, y})),
      {borderDash: [3, 4], borderWidth: 1.2, pointHitRadius: 0});
}

/**
 * Powers of two between two sizes, at most `most` of them, on round units where that can be.
 * @param {number} from @param {number} to @param {number} most
 */
function binaryTicks(from, to, most) {
  const stride = [1, 2, 5, 10].find(each => Math.log2(to / from) / each < most) ?? 20;
  const ticks = [];
  for (let power = stride * Math.ceil(Math.log2(from) / stride); 2 ** power <= to; power += stride)
    ticks.push(2 ** power);
  return ticks;
}

/** @param {number} from @param {number} to */
function decimalTicks(from, to) {
  const steps = to / from > 300 ? [1] : to / from > 8 ? [1, 2, 5] : [1, 1.5, 2, 3, 4, 5, 7];
  const ticks = [];
  for (let power = Math.floor(Math.log10(from)); 10 ** power <= to; power++)
    ticks.push(...steps.map(step => step * 10 ** power).filter(tick => tick >= from && tick <= to));
  return ticks;
}

/** @param {Axis} axis @param {number[]} values */
function scaleFor(axis, values) {
  const scale = {
    grid: {color: GRID},
    title: {display: Boolean(axis.title), text: axis.title, color: MUTED},
    ticks: {color: MUTED, maxRotation: 0, callback: (/** @type {number} */ value) => axis.say(value)},
  };
  if (!axis.log) return {...scale, ...axis.range, type: 'linear', ticks: {...scale.ticks, ...axis.ticks}};
  const min = values.reduce((a, b) => Math.min(a, b), values[0] ?? 1) / 1.25;
  const max = values.reduce((a, b) => Math.max(a, b), values[0] ?? 1) * 1.25;
  /** @param {{ticks: {value: number}[], chart: {width: number}}} built */
  const afterBuildTicks = built => {
    const ticks = axis.log === 2 ? binaryTicks(min, max, built.chart.width / 68) : decimalTicks(min, max);
    built.ticks = ticks.map(value => ({value}));
  };
  return {...scale, type: 'logarithmic', min, max, afterBuildTicks};
}

/** @type {any[]} */
let charts = [];

/** Frees the charts that have left the page. */
function dropOldCharts() {
  charts.filter(chart => !chart.canvas.isConnected).forEach(chart => chart.destroy());
  charts = charts.filter(chart => chart.canvas);
}

/**
 * It is drawn once the caller has put it into the page.
 * @param {string} description @param {Axis} x @param {Axis} y @param {{label: string, data: Point[]}[]} series
 */
function plot(description, x, y, series) {
  if (typeof Chart === 'undefined')
    return el('p.note', 'No curves: this colltune was built without Chart.js (libjs-chart.js).');
  const canvas = withAttributes(el('canvas'), {'role': 'img', 'aria-label': description});
  const datasets = series.map(each =>
    ({...each, data: each.data.filter(point => (!x.log || point.x > 0) && (!y.log || point.y > 0))}));
  const points = datasets.flatMap(each => each.data);
  /** @param {{dataset: {label: string}, raw: Point}} item */
  const label = ({dataset, raw}) => `${dataset.label}: ${y.say(raw.y)} at ${(x.sayExactly ?? x.say)(raw.x)}`;
  const options = {
    animation: false,
    maintainAspectRatio: false,
    interaction: {mode: 'nearest', intersect: false},
    scales: {x: scaleFor(x, points.map(point => point.x)), y: scaleFor(y, points.map(point => point.y))},
    plugins: {legend: {display: false}, tooltip: {callbacks: {title: () => '', label}}},
  };
  setTimeout(() => {
    dropOldCharts();
    Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
    if (canvas.isConnected) charts.push(new Chart(canvas, {type: 'scatter', data: {datasets}, options}));
  });
  return el('div.plot', canvas);
}

/** @type {Axis} */
const SIZE_AXIS = {title: 'Message size', log: 2, say: sayBytes};

/** @type {Axis} */
const TIME_AXIS = {log: 10, say: sayTime};
