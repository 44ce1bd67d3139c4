// One call at a time: which is chosen, how the address keeps that, and the panels that follow it.
'use strict';

/** The dashboard has keys of its own in the same fragment. */
const fragment = () => new URLSearchParams(location.hash.slice(1));

/** @param {ReportPlace} place */
function writePlace(place) {
  history.replaceState(null, '', `#${new URLSearchParams({...Object.fromEntries(fragment()), ...place})}`);
}

/** @param {Layout} layout */
const layoutKey = layout => `${layout.nodes}x${layout.ppn}`;

/** @param {string} target @param {Layout & {collective: string, bytes: number}} call @returns {ReportPlace} */
const placeOfCall = (target, call) =>
  ({collective: call.collective, target, layout: layoutKey(call), bytes: String(call.bytes)});

/** The last of those with the highest score. @template T @param {T[]} items @param {(item: T) => number} score */
function best(items, score) {
  const scores = items.map(score);
  return items[scores.reduce((top, each, i) => each >= scores[top] ? i : top, 0)];
}

/** @param {number} a @param {number} b */
const closeness = (a, b) => -Math.abs(Math.log((a + 1) / (b + 1)));

/**
 * The nearest to the one that is named; with none, a large, tuned layout with many timings.
 * @param {Omit<View, 'layout' | 'call'>} view @param {string} [name]
 */
function layoutFor({result, target, collective}, name = '') {
  const [nodes, ppn] = name.split('x').map(Number);
  return best(collective.layouts, layout => nodes > 0 && ppn > 0 ?
      closeness(layout.nodes, nodes) + closeness(layout.ppn, ppn) :
      layout.measured.length * Math.log(ranksOf(layout)) *
          (rulesFor(result, target, collective.name, layout).some(rule => !isDefault(rule)) ? 100 : 1));
}

/**
 * The nearest to the size that is named; with none, the timed one that gains most.
 * @param {Omit<View, 'call'>} view @param {string} [size]
 */
function callFor({result, target, collective, layout}, size) {
  const rules = rulesFor(result, target, collective.name, layout);
  const timed = new Set(layout.measured.map(([, bytes]) => bytes));
  return best(callsOn(collective, layout), call => size && Number(size) >= 0 ? closeness(call.bytes, Number(size)) :
      Number(timed.has(call.bytes)) * (predictedGain(collective, call, rules) || 1));
}

/** @param {Result} result */
const collectivesToShow = result => result.collectives.filter(each => each.layouts.length && each.sizes.length);

/**
 * What a place lacks, or names wrongly, is filled in with what tells most.
 * @param {Result} result @param {ReportPlace} place
 */
function viewAt(result, place) {
  const target = targetsOf(result).find(key => key === place.target) ?? 'library';
  const all = collectivesToShow(result);
  const collective = all.find(each => each.name === place.collective) ??
      best(all, each => each.timings * Math.log(1.001 * (predictedGains(result, target, [each]).overall?.mean ?? 1)));
  const layout = layoutFor({result, target, collective}, place.layout);
  return {result, target, collective, layout, call: callFor({result, target, collective, layout}, place.bytes)};
}

/** @param {View} view @param {Go} go */
function collectivePickers({result, target, collective}, go) {
  const targets = targetsOf(result);
  return [
    picker('Collective', collectivesToShow(result).map(each => each.name), collective.name,
        name => go({collective: name})),
    targets.length > 1 && picker('Way to deploy', targets, target, key => go({target: key}), sayTarget),
  ];
}

/** @param {View} view @param {Go} go */
function callMenus({collective, layout, call}, go) {
  return [
    menu('Layout', collective.layouts.map(each => [layoutKey(each), sayLayout(each)]), layoutKey(layout),
        key => go({layout: key})),
    menu('Size', callsOn(collective, layout).map(({bytes}) => [String(bytes), sayExactBytes(bytes)]),
        String(call.bytes), bytes => go({bytes})),
  ];
}

/** @param {Result} result @returns {{element: HTMLElement, reveal: Go} | undefined} */
function explorerOf(result) {
  if (!collectivesToShow(result).length) return undefined;
  const [pickers, map, rules, curves, menus, choice, times] =
      ['controls', 'decisions', 'rules', 'curves', 'actions', 'choice', 'times'].map(name => el(`div.${name}`));
  const drawCurves = curvesPanel();
  const named = Object.fromEntries(fragment());
  const [way] = waysOf(result);
  const costliest = way?.target.application?.costliest?.[0];
  const first = viewAt(result, {...(costliest && placeOfCall(way.key, costliest)), target: way?.key, ...named});
  // A collective that lacks the layout or size shows the nearest, and the next one that has it goes back to it.
  let place = placeOfCall(first.target, {...first.layout, collective: first.collective.name, bytes: first.call.bytes});
  /** @param {View} view */
  const draw = view => {
    refill(pickers, collectivePickers(view, go));
    refill(map, decisionMap(view, go));
    refill(rules, rulesPanel(view));
    refill(curves, drawCurves(view));
    refill(menus, callMenus(view, go));
    refill(choice, sayCallChoice(view));
    refill(times, timesTable(view));
  };
  /** @type {Go} */
  const go = change => {
    place = {...place, ...change};
    writePlace(place);
    draw(viewAt(result, place));
  };
  draw(first);
  const element = section('collectives', 'Decisions, and the times behind them',
      'Pick a collective, and then a call: on the map, or by its layout and size. The address keeps your choice.',
      pickers, el('div.columns', el('div', map, rules), curves),
      el('div.call', el('h3', 'Every candidate’s time for one call'), menus,
          withAttributes(choice, {role: 'status'}), times));
  // A link leads to its call, unless the browser has brought a reader back to where they were.
  if (Object.keys(place).some(key => key in named)) setTimeout(() => scrollY === 0 && element.scrollIntoView());
  /** @type {Go} */
  const reveal = change => {
    go(change);
    /** @type {HTMLElement} */ (pickers.querySelector('[aria-pressed=true]')).focus();
    element.scrollIntoView();
  };
  return {element, reveal};
}
