// Two runs side by side. A change is given only between figures of the same kind.
'use strict';

/** @param {unknown} before @param {unknown} after */
function changeOf(before, after) {
  if (typeof before !== 'number' || typeof after !== 'number' || !before) return '';
  return el(Math.abs(Math.log(after / before)) > Math.log(1.2) ? 'strong' : 'span', sayChange(after / before - 1));
}

const NOT_MEASURED = 'not measured';

/** @param {Result} result @param {string} name */
const collectiveIn = (result, name) => result.collectives.find(each => each.name === name);

/** Whether it timed the target's algorithms. @param {Result} result @param {string} target @param {string} name */
const hasTried = (result, target, name) =>
  Boolean(collectiveIn(result, name)?.candidates.some(each => each.target === target));

/** @param {Result[]} sides */
const collectivesOfEither = sides => distinct(sides.flatMap(result => result.collectives.map(({name}) => name))).sort();

/** @param {Result[]} sides */
const targetsOfEither = sides => distinct(sides.flatMap(targetsOf));

/**
 * How the calls differ over which two runs took the gain of some collectives.
 * @param {Result[]} sides @param {string[]} names
 */
function unlikeness(sides, names) {
  /** @param {Result} result */
  const sizesOf = result => names.map(name => collectiveIn(result, name)?.sizes.slice(-1)).join();
  const [a, b] = sides;
  const haveAll = names.every(name => collectiveIn(a, name) && collectiveIn(b, name));
  return [
    sayLayout(a.headline) !== sayLayout(b.headline) && 'layouts',
    haveAll ? sizesOf(a) !== sizesOf(b) && 'sizes' : 'collectives',
    [...a.assumptions].sort().join() !== [...b.assumptions].sort().join() && 'assumptions',
  ].filter(Boolean).join(', ');
}

/** @param {(number | undefined)[]} values @param {string} unlike What differs, if anything. */
const changeIfAlike = ([before, after], unlike) =>
  before && after && unlike ? el('small.wraps', `other ${unlike}`) : changeOf(before, after);

/** Early results have no overall gain. @param {Result} result @param {string} target */
function sayLackOfGain(result, target) {
  if (!result.collectives.some(({name}) => hasTried(result, target, name))) return NOT_MEASURED;
  return figureIn(result.headline, `${target}_gain`) ? 'not recorded' : sayProvedGain(1);
}

/** A headline is of one path only. @param {Result} result @param {string | undefined} path */
const sayLackOfPath = (result, path) =>
  result.parameters.hockney?.some(row => row.path === path) ? 'see below' : NOT_MEASURED;

/** @param {Result[]} sides */
function headlineChanges(sides) {
  const paths = distinct(sides.map(({headline}) => headline.path));
  const names = collectivesOfEither(sides);
  const rows = FIGURES.flatMap(({key, name, say, target}) => (target ? [undefined] : paths).flatMap(path => {
    const values = sides.map(({headline}) => target || headline.path === path ? figureIn(headline, key) : undefined);
    /** @param {Result} result */
    const lack = result => target ? sayLackOfGain(result, target) : sayLackOfPath(result, path);
    const cells = values.map((value, i) => value ? say(value) : el('small', lack(sides[i])));
    return values.some(Boolean) ?
        [[`${name} ${path ?? ''}`, ...cells, changeIfAlike(values, target ? unlikeness(sides, names) : '')]] : [];
  }));
  return rows.length > 0 && section('figures', 'Main figures', '', table(['Figure', '>A', '>B', '>Change'], rows));
}

/** The default's microseconds, by layout and size. @param {Collective | undefined} collective */
const defaultTimings = collective => new Map(collective?.layouts.flatMap(layout => layout.measured
    .filter(([candidate, , us]) => candidate === 0 && us > 0)
    .map(([, bytes, us]) => [`${sayLayout(layout)} ${bytes}`, us])));

/** @param {Result[]} sides */
function timeChanges(sides) {
  const rows = collectivesOfEither(sides).flatMap(name => {
    const timings = sides.map(result => defaultTimings(collectiveIn(result, name)));
    const calls = [...timings[0].keys()].filter(call => timings[1].has(call));
    const [before, after] = timings.map(each =>
      Math.exp(calls.reduce((sum, call) => sum + Math.log(each.get(call) ?? 1), 0) / calls.length));
    return calls.length ? [[[name, ' ', el('small', sayCount(calls.length, 'call'))], sayTime(before), sayTime(after),
      changeOf(before, after)]] : [];
  });
  return rows.length > 0 && section('times', 'Times of the MPI’s default',
      'The geometric mean over the calls that both runs timed, on the same layout and at the same size.',
      table(['Collective', '>A', '>B', '>Change'], rows));
}

/** @param {Result[]} sides */
function gainChanges(sides) {
  const tables = targetsOfEither(sides).flatMap(target => {
    const verdicts = sides.map(result => ownMember(result.verification, target)?.collectives ?? []);
    const rows = distinct(verdicts.flat().filter(row => row.rules).map(row => row.collective)).sort().map(name => {
      const pair = verdicts.map(side => side.find(row => row.collective === name));
      const cells = pair.map((row, i) => row?.gain ?
          [sayGain(row.gain), ' ', el('small', `${row.gain_low?.toFixed(2)} to ${row.gain_high?.toFixed(2)}`)] :
          el('small', row?.rules ? 'not proved' : hasTried(sides[i], target, name) ? 'default' : NOT_MEASURED));
      return [name, ...cells, changeIfAlike(pair.map(row => row?.gain), unlikeness(sides, [name]))];
    });
    return rows.length ? [el('h3', sayTarget(target)), table(['Collective', '>A', '>B', '>Change'], rows)] : [];
  });
  return section('gains', 'Gains on tuned calls', tables.length ? '' : 'Neither run tunes anything.', tables);
}

/**
 * Two runs switch protocols at different sizes, so each one's piece is looked up wherever either starts.
 * @param {Record<string, any>[][]} sides One table of parameters from each run.
 */
function parameterRows(sides) {
  /** @param {any} row */
  const subjectOf = row =>
    [...Object.values(row).filter(value => typeof value === 'string'), ...row.ppn ? [sayLayout(row)] : []].join(', ');
  return [...groupBy(sides.flat(), subjectOf)].flatMap(([subject, rows]) =>
    distinct(rows.map(row => row.from_bytes ?? 0)).sort((x, y) => x - y).flatMap(bytes => {
      const [before, after] = sides.map(side =>
        side.filter(row => subjectOf(row) === subject && (row.from_bytes ?? 0) <= bytes).pop() ?? {});
      const keys = distinct(rows.flatMap(Object.keys)).filter(key =>
        !['from_bytes', 'fit_error', 'nodes', 'ppn'].includes(key) && typeof (before[key] ?? after[key]) === 'number');
      return keys.map((key, i) => [
        i ? '' : subject + ('from_bytes' in rows[0] ? `, from ${sayBytes(bytes)}` : ''), sayParameterName(key),
        sayParameter(key, before[key]), sayParameter(key, after[key]), changeOf(before[key], after[key]),
      ]);
    }));
}

/** @param {Result[]} sides */
function parameterChanges(sides) {
  const tables = distinct(sides.flatMap(result => Object.keys(result.parameters)))
      .map(name => ({name, rows: parameterRows(sides.map(result => ownMember(result.parameters, name) ?? []))}))
      .filter(({rows}) => rows.length);
  const lead = tables.length ? '' : 'Neither run has any.';
  return section('parameters', 'Parameters', lead, tables.map(({name, rows}, i) => {
    const details = el('details', el('summary', sayParameterTable(name)),
        table(['', 'Parameter', '>A', '>B', '>Change'], rows));
    details.toggleAttribute('open', i === 0);
    return details;
  }));
}

/**
 * A run has not chosen the default on a layout, or at sizes, that it never timed.
 * @param {Result} result @param {string} target @param {string} name @param {Layout} layout
 * @param {{from: number, below: number}} stretch
 */
function sayDecision(result, target, name, layout, {from, below}) {
  const rule = ruleAt(rulesFor(result, target, name, layout), from);
  const {layouts = [], sizes = []} = collectiveIn(result, name) ?? {};
  const isTimed = hasTried(result, target, name) && sizes[0] < below && from <= sizes[sizes.length - 1] &&
      layouts.some(each => sayLayout(each) === sayLayout(layout) && each.measured.length);
  return isDefault(rule) && !isTimed ? NOT_MEASURED : sayChoice(rule);
}

/** @param {string} decision */
const isUntuned = decision => decision === NOT_MEASURED || decision === 'default';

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
      const choices = sides.map(result => sayDecision(result, target, name, layout, stretch));
      const last = joined[joined.length - 1];
      if (last?.choices.every((choice, i) => choice === choices[i])) last.below = stretch.below;
      else joined.push({...stretch, choices});
    }
    return joined.filter(({choices}) => choices[0] !== choices[1] && !choices.every(isUntuned))
        .map(change => ({layout, cells: [sayStretch(change, sizes[0]), ...change.choices]}));
  });
  return [...groupBy(changes, ({cells}) => cells.join('\n')).values()]
      .map(group => [el('span.wraps', group.map(({layout}) => sayLayout(layout)).join(', ')), ...group[0].cells]);
}

/** @param {Result[]} sides */
function decisionChanges(sides) {
  const names = collectivesOfEither(sides);
  const changed = targetsOfEither(sides)
      .flatMap(target => names.map(name => ({target, name, rows: changedDecisions(sides, target, name)})))
      .filter(({rows}) => rows.length);
  const gaps = sides.map((result, i) => {
    const missing = names.filter(name => !collectiveIn(result, name));
    return missing.length > 0 && el('p.note', `${'AB'[i]} did not measure ${missing.join(', ')}.`);
  });
  return section('decisions', 'Changed decisions', changed.length ? '' : 'No choice of algorithm differs.', gaps,
      changed.map(({target, name, rows}, i) => {
        const details = el('details',
            el('summary', name, el('small', `${sayTarget(target)} · ${sayCount(rows.length, 'change')}`)),
            table(['Layouts', 'Sizes', 'A', 'B'], rows));
        details.toggleAttribute('open', i < 2);
        return details;
      }));
}

/** @param {string[]} ids @param {Result[]} sides @returns {Content} */
function comparisonView(ids, sides) {
  /** @param {Result} result @param {number} i */
  const describe = (result, i) => el('p.meta', el('span.badge', 'AB'[i]), ' ', link({run: ids[i]}, sayRun(result)),
      ` · ${result.mpi} · ${sayLayout(result.headline)}`,
      result.assumptions.length > 0 && ` · assumes ${result.assumptions.join(', ')}`);
  return [
    el('nav.trail', link({}, 'Clusters'),
        distinct(sides.map(each => each.cluster)).map(cluster => link({cluster}, cluster)),
        el('span.actions', link({compare: ids[1], with: ids[0]}, 'Swap A and B'))),
    el('header.title', el('h1', 'Two runs compared'), sides.map(describe)),
    el('div.comparison', headlineChanges(sides), timeChanges(sides), gainChanges(sides), decisionChanges(sides),
        parameterChanges(sides)),
  ];
}
