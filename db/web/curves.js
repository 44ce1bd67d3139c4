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
function timesOf({result, target, collective, layout, call}) {
  const bySize = collective.sizes.length > 1;
  const layouts = bySize ? [layout] : collective.layouts.filter(each => each.ppn === layout.ppn);
  /** @param {Layout} where @param {number} bytes @param {number | null} us */
  const point = (where, bytes, us) => ({x: bySize ? bytes : ranksOf(where), y: us ?? NaN});
  const calls = layouts.flatMap(where => {
    const rules = rulesFor(result, target, collective.name, where);
    return callsOn(collective, where).map(each => ({...each, where, rules}));
  });
  return {
    /** @type {Axis} */
    axis: bySize ? {...SIZE_AXIS, title: collective.sized_by_block ? 'Size of one rank’s block' : 'Message size'} :
                   {title: 'Ranks', log: 2, say: sayNumber},
    title: bySize ? `Times on ${sayLayoutInFull(layout)}` : `Times with ${sayCount(layout.ppn, 'rank')} per node`,
    tuned: calls.map(each => point(each.where, each.bytes, tunedTime(collective, each, each.rules))),
    cursor: point(layout, call.bytes, null).x,
    /** @param {number} index */
    predicted: index => calls.map(each => point(each.where, each.bytes, each.predicted_us[index])),
    /** @param {number} index */
    measured: index => layouts.flatMap(each =>
      each.measured.filter(([candidate]) => candidate === index).map(([, bytes, us]) => point(each, bytes, us))),
  };
}

/** @param {View} view @param {ReturnType<candidatesToDraw>} drawn @param {boolean} tuned */
function curvesPlot(view, drawn, tuned) {
  const times = timesOf(view);
  const series = [
    ...drawn.flatMap(({choice, index, look}) => [
      lineSeries(`${sayChoice(choice)}, predicted`, look, times.predicted(index),
          isDefault(choice) ? {borderWidth: 2.2, borderDash: [6, 4]} : {}),
      dotSeries(`${sayChoice(choice)}, measured`, look, times.measured(index)),
    ]),
    lineSeries('tuned, predicted', {...DEFAULT_LOOK, colour: '#f0e44290'}, tuned ? times.tuned : [],
        {borderWidth: 11, borderCapStyle: 'round', borderJoinStyle: 'round', order: 1}),
  ];
  return [el('h3', times.title, el('small', 'Markers are timed, lines are predicted')),
    plot(`${view.collective.name}: ${times.title}. The table below has the times.`, times.axis, TIME_AXIS,
        [...series, uprightSeries('the chosen call', DEFAULT_LOOK, times.cursor, series.flatMap(each => each.data))])];
}

/** What is hidden stays so from one view to the next. @returns {(view: View) => Content} */
function curvesPanel() {
  const hidden = new Set();
  let everySetting = false;
  return view => {
    const rules = rulesFor(view.result, view.target, view.collective.name, view.layout);
    const tuned = rules.some(rule => !isDefault(rule));
    const chart = el('div');
    const draw = () => fill(chart, curvesPlot(view,
        candidatesToDraw(view, rules, everySetting).filter(({choice}) => !hidden.has(choice.algorithm)), tuned));
    const settings = groupBy(view.collective.candidates, each => each.algorithm);
    const toggles = [...looksFor(view)].filter(([name]) => settings.has(name)).map(([name, look]) => {
      const barred = !settings.get(name)?.some(each => each.admitted);
      const toggle = button('button', legendEntry(look, [name, barred && el('small', '(left out)')]), () => {
        if (!hidden.delete(name)) hidden.add(name);
        toggle.setAttribute('aria-pressed', String(!hidden.has(name)));
        draw();
      });
      return withAttributes(toggle, {'aria-pressed': String(!hidden.has(name)), 'title': 'Hide or show'});
    });
    const box = withAttributes(el('input'), {type: 'checkbox'});
    box.toggleAttribute('checked', everySetting);
    box.addEventListener('change', () => {
      everySetting = !everySetting;
      draw();
    });
    const hasSettings = candidatesToDraw(view, rules, true).length > candidatesToDraw(view, rules, false).length;
    return [draw(), el('div.legend', toggles, tuned && el('span.entry', el('i.swatch.tuned'), 'tuned')),
      hasSettings && el('label.note', box, ' Show every segment size, fan-out and radix')];
  };
}
