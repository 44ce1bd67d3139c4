// Two runs side by side.
'use strict';

/** @param {unknown} before @param {unknown} after */
function changeOf(before, after) {
  if (typeof before !== 'number' || typeof after !== 'number' || !before) return '';
  return el(Math.abs(Math.log(after / before)) > Math.log(1.2) ? 'strong' : 'span', sayChange(after / before - 1));
}

/** @param {Result} a @param {Result} b */
function gainChanges(a, b) {
  /** @param {Verdict | undefined} row */
  const say = row => row?.gain ?
      [sayGain(row.gain), ' ', el('small', `${row.gain_low?.toFixed(2)} to ${row.gain_high?.toFixed(2)}`)] :
      el('small', row?.rules ? 'not verified' : 'default');
  const tables = distinct([...targetsOf(a), ...targetsOf(b)]).flatMap(target => {
    const sides = [a, b].map(result => ownMember(result.verification, target)?.collectives ?? []);
    const rows = distinct(sides.flat().filter(row => row.rules).map(row => row.collective)).sort().map(name => {
      const [before, after] = sides.map(side => side.find(row => row.collective === name));
      return [name, say(before), say(after), changeOf(before?.gain, after?.gain)];
    });
    return rows.length ? [el('h3', sayTarget(target)), table(['Collective', '>A', '>B', '>Change'], rows)] : [];
  });
  return section('gains', 'Verified gains', tables.length ? '' : 'Neither run tunes anything.', tables);
}

/**
 * Two runs switch protocols at different sizes, so each one's piece is looked up wherever either starts.
 * @param {Record<string, any>[][]} sides One table of parameters from each run.
 */
function parameterRows(sides) {
  /** @param {Record<string, unknown>} row */
  const subjectOf = row => Object.values(row).filter(value => typeof value === 'string').join(', ');
  return [...groupBy(sides.flat(), subjectOf)].flatMap(([subject, rows]) =>
    distinct(rows.map(row => row.from_bytes ?? 0)).sort((x, y) => x - y).flatMap(bytes => {
      const [before, after] = sides.map(side =>
        side.filter(row => subjectOf(row) === subject && (row.from_bytes ?? 0) <= bytes).pop() ?? {});
      const keys = distinct(rows.flatMap(Object.keys)).filter(key =>
        !['from_bytes', 'fit_error'].includes(key) && typeof (before[key] ?? after[key]) === 'number');
      return keys.map((key, i) => [
        i ? '' : subject + ('from_bytes' in rows[0] ? `, from ${sayBytes(bytes)}` : ''), sayParameterName(key),
        sayParameter(key, before[key]), sayParameter(key, after[key]), changeOf(before[key], after[key]),
      ]);
    }));
}

/** @param {Result} a @param {Result} b */
function parameterChanges(a, b) {
  const tables = distinct([a, b].flatMap(result => Object.keys(result.parameters)))
      .map(name => ({name, rows: parameterRows([a, b].map(result => ownMember(result.parameters, name) ?? []))}))
      .filter(({rows}) => rows.length);
  const lead = tables.length ? '' : 'Neither run has any.';
  return section('parameters', 'Parameters', lead, tables.map(({name, rows}, i) => {
    const details = el('details', el('summary', sayParameterTable(name)),
        table(['', 'Parameter', '>A', '>B', '>Change'], rows));
    details.toggleAttribute('open', i === 0);
    return details;
  }));
}

/** Layouts with the same change share a row. @param {Result[]} sides @param {string} target @param {string} name */
function changedDecisions(sides, target, name) {
  const collectives = sides.flatMap(result => result.collectives.filter(each => each.name === name));
  const sizes = collectives.flatMap(each => each.sizes).sort((x, y) => x - y);
  const layouts = [...groupBy(collectives.flatMap(each => each.layouts), sayLayout).values()]
      .map(([layout]) => layout).sort((x, y) => x.nodes * x.ppn - y.nodes * y.ppn);
  const changes = layouts.flatMap(layout => {
    const rules = sides.map(result => rulesFor(result, target, name, layout));
    /** @type {{from: number, below: number, choices: string[]}[]} */
    const joined = [];
    for (const stretch of stretches(rules, sizes[0], sizes[sizes.length - 1])) {
      const choices = rules.map(each => sayChoice(ruleAt(each, stretch.from)));
      const last = joined[joined.length - 1];
      if (last?.choices.every((choice, i) => choice === choices[i])) last.below = stretch.below;
      else joined.push({...stretch, choices});
    }
    return joined.filter(({choices}) => choices[0] !== choices[1])
        .map(change => ({layout, cells: [sayStretch(change, sizes[0]), ...change.choices]}));
  });
  return [...groupBy(changes, ({cells}) => cells.join('\n')).values()]
      .map(group => [el('span.wraps', group.map(({layout}) => sayLayout(layout)).join(', ')), ...group[0].cells]);
}

/** @param {Result} a @param {Result} b */
function decisionChanges(a, b) {
  const names = distinct([...a.collectives, ...b.collectives].map(each => each.name)).sort();
  const changed = distinct([...targetsOf(a), ...targetsOf(b)])
      .flatMap(target => names.map(name => ({target, name, rows: changedDecisions([a, b], target, name)})))
      .filter(({rows}) => rows.length);
  return section('decisions', 'Changed decisions', changed.length ? '' : 'Both runs choose the same algorithms.',
      changed.map(({target, name, rows}, i) => {
        const details = el('details',
            el('summary', name, el('small', `${sayTarget(target)} · ${sayCount(rows.length, 'change')}`)),
            table(['Layouts', 'Sizes', 'A', 'B'], rows));
        details.toggleAttribute('open', i < 2);
        return details;
      }));
}

/** @param {string[]} ids @param {Result[]} results @returns {Content} */
function comparisonView(ids, [a, b]) {
  const figures = FIGURES.filter(({key}) => a.headline[key] && b.headline[key]).map(({key, name, say}) => {
    const [before, after] = [a, b].map(result => result.headline[key] ?? 0);
    return tile(name, sayChange(after / before - 1), `${say(before)} → ${say(after)}`);
  });
  return [
    el('nav.trail', link({}, 'Clusters'), link({cluster: b.cluster}, b.cluster)),
    el('header.title', el('h1', 'Two runs compared'), [a, b].map((result, i) => el('p.meta',
        el('span.badge', 'AB'[i]), ' ', link({run: ids[i]}, `${result.cluster}, ${sayMoment(result.created)}`),
        ` · ${result.mpi}`, result.assumptions.length > 0 && ` · assumes ${result.assumptions.join(', ')}`))),
    el('div.tiles', figures),
    parameterChanges(a, b),
    gainChanges(a, b),
    decisionChanges(a, b),
  ];
}
