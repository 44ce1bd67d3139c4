// One collective at a time: its decision map, and the times behind it.
'use strict';

/**
 * The candidates to draw: each algorithm once, with the parameters that are chosen or most timed.
 * @param {View} view @param {Rule[]} rules @param {boolean} everySetting
 */
function candidatesToDraw(view, rules, everySetting) {
  const looks = looksFor(view);
  const all = view.collective.candidates.map((choice, index) => ({
    choice, index,
    look: looks.get(choice.algorithm) ?? DEFAULT_LOOK,
    chosen: rules.some(rule => sameChoice(rule, choice)),
    timings: view.layout.measured.filter(([candidate]) => candidate === index).length,
  })).filter(({choice}) => looks.has(choice.algorithm));
  return [...groupBy(all, ({choice}) => choice.algorithm).values()].flatMap(settings => {
    const chosen = settings.filter(each => each.chosen);
    if (everySetting) return settings;
    return chosen.length ? chosen : settings.sort((a, b) => b.timings - a.timings).slice(0, 1);
  });
}

/**
 * Times by size on the view's layout, or by ranks for a collective that has only one size.
 * @param {View} view
 */
function timesOf({result, target, collective, layout}) {
  const bySize = collective.sizes.length > 1;
  const layouts = bySize ? [layout] : collective.layouts.filter(each => each.ppn === layout.ppn);
  /** @param {Layout} where @param {number} bytes @param {number | null} us */
  const point = (where, bytes, us) => ({x: bySize ? bytes : where.nodes * where.ppn, y: us ?? NaN});
  /** @param {(where: LayoutData) => (number | null)[]} times */
  const curve = times => layouts.flatMap(each => times(each).map((us, i) => point(each, collective.sizes[i], us)));
  return {
    /** @type {Axis} */
    axis: bySize ? {...SIZE_AXIS, title: collective.sized_by_block ? 'Size of one rank’s block' : 'Message size'} :
                   {title: 'Ranks', log: 2, say: sayNumber},
    title: bySize ? `Times on ${sayLayoutInFull(layout)}` : `Times with ${sayCount(layout.ppn, 'rank')} per node`,
    tuned: curve(each => tunedTimes(collective, each, rulesFor(result, target, collective.name, each))),
    /** @param {number} index */
    predicted: index => curve(each => each.predicted_us[index] ?? []),
    /** @param {number} index */
    measured: index => layouts.flatMap(each =>
      each.measured.filter(([candidate]) => candidate === index).map(([, bytes, us]) => point(each, bytes, us))),
  };
}

/** @param {View} view */
function curvesPanel(view) {
  const rules = rulesFor(view.result, view.target, view.collective.name, view.layout);
  const times = timesOf(view);
  const tuned = rules.some(rule => !isDefault(rule));
  const hidden = new Set();
  const chart = el('div');
  const legend = el('div.legend');
  let everySetting = false;
  const draw = () => {
    const drawn = candidatesToDraw(view, rules, everySetting).filter(({choice}) => !hidden.has(choice.algorithm));
    fill(chart, plot(`${view.collective.name}: ${times.title}`, times.axis, TIME_AXIS, [
      ...drawn.flatMap(({choice, index, look}) => [
        lineSeries(`${sayChoice(choice)}, predicted`, look, times.predicted(index),
            isDefault(choice) ? {borderWidth: 2.2, borderDash: [6, 4]} : {}),
        dotSeries(`${sayChoice(choice)}, measured`, look, times.measured(index)),
      ]),
      lineSeries('tuned, predicted', {...DEFAULT_LOOK, colour: '#f0e44290'}, tuned ? times.tuned : [],
          {borderWidth: 11, borderCapStyle: 'round', borderJoinStyle: 'round', order: 1}),
    ]));
  };
  const settings = groupBy(view.collective.candidates, each => each.algorithm);
  const toggles = [...looksFor(view)].filter(([name]) => settings.has(name)).map(([name, look]) => {
    const barred = !settings.get(name)?.some(each => each.admitted);
    const toggle = button('button', legendEntry(look, [name, barred && el('small', '(left out)')]), () => {
      if (!hidden.delete(name)) hidden.add(name);
      toggle.setAttribute('aria-pressed', String(!hidden.has(name)));
      draw();
    });
    return withAttributes(toggle, {'aria-pressed': 'true', 'title': 'Hide or show'});
  });
  const box = withAttributes(el('input'), {type: 'checkbox'});
  box.addEventListener('change', () => {
    everySetting = !everySetting;
    draw();
  });
  fill(legend, toggles, tuned && el('span.entry', el('i.swatch.tuned'), 'tuned'));
  draw();
  const hasSettings = candidatesToDraw(view, rules, true).length > candidatesToDraw(view, rules, false).length;
  return [el('h3', times.title, el('small', 'Markers are measured, lines are predicted')), chart, legend,
    hasSettings && el('label.note', box, ' Show every segment size, fan-out and radix')];
}

/** @param {View} view */
function rulesTable({result, target, collective, layout}) {
  const rules = rulesFor(result, target, collective.name, layout);
  const {sizes} = collective;
  const rows = stretches([rules], sizes[0], sizes[sizes.length - 1])
      .map(stretch => ({stretch, rule: ruleAt(rules, stretch.from)})).filter(({rule}) => !isDefault(rule))
      .map(({stretch, rule}) =>
        [sayStretch(stretch, sizes[0]), sayChoice(rule), rule.verified ? 'verified' : `${rule.basis}, no proof`]);
  return rows.length ? table([`Sizes on ${sayLayout(layout)}`, 'Algorithm', 'Rule'], rows) :
                       el('p.note', `Every call on ${sayLayout(layout)} keeps the default.`);
}

/** The one to show first. @param {Result} result @param {string} target @param {Collective[]} collectives */
function mostTellingCollective(result, target, collectives) {
  /** @param {Collective} collective */
  const score = ({name, timings}) => timings * Math.log(1.001 * (predictedGain(result, target, name) ?? 1));
  return collectives.map(each => ({each, score: score(each)})).sort((a, b) => b.score - a.score)[0]?.each;
}

/** A large, tuned layout with many timings. @param {Omit<View, 'layout'>} view */
function mostTellingLayout({result, target, collective}) {
  /** @param {LayoutData} layout */
  const score = layout => layout.measured.length * Math.log(layout.nodes * layout.ppn) *
      (rulesFor(result, target, collective.name, layout).some(rule => !isDefault(rule)) ? 100 : 1);
  return collective.layouts.reduce((best, each) => score(each) >= score(best) ? each : best);
}

/** @param {Result} result */
function collectivesSection(result) {
  const collectives = result.collectives.filter(each => each.layouts.length && each.sizes.length);
  const controls = el('div.controls');
  const body = el('div.columns');
  const targets = targetsOf(result);
  let target = targets[0];
  let collective = mostTellingCollective(result, target, collectives);

  /** @param {string} newTarget @param {string} name */
  const draw = (newTarget, name) => {
    target = newTarget;
    collective = collectives.find(each => each.name === name) ?? collective;
    const base = {result, target, collective};
    const curves = el('div.curves');
    const rules = el('div.rules');
    /** @param {LayoutData} layout */
    const showLayout = layout => {
      fill(curves, curvesPanel({...base, layout}));
      fill(rules, rulesTable({...base, layout}));
    };
    const layout = mostTellingLayout(base);
    showLayout(layout);
    fill(body, el('div', el('h3', `Decision map of ${collective.name}`, el('small', 'Nodes × ranks per node, by size')),
        decisionMap({...base, layout}, showLayout), rules), curves);
  };
  /** @param {string} newTarget @param {string} name */
  const show = (newTarget, name) => {
    draw(newTarget, name);
    fill(controls, picker('Collective', collectives.map(each => each.name), collective.name, key => draw(target, key)),
        targets.length > 1 && picker('Target', targets, target, key => draw(key, collective.name), sayTarget));
  };
  if (!collectives.length) return {element: null, show: () => {}};
  show(target, collective.name);
  return {
    show,
    element: section('collectives', 'Decisions, and the times behind them',
        'Pick a collective, and a row of its map to see that layout’s curves.', controls, body),
  };
}
