// Point-to-point timings, and the parameters that were fitted to them.
'use strict';

const PINGPONG = 'pingpong_half_rtt';
const QUANTITIES = {
  [PINGPONG]: 'half a round trip', isend_overhead: 'send overhead', recv_overhead: 'receive overhead',
  gap: 'gap in a stream', shared_gap: 'gap on a shared link', reduce_local: 'reducing', copy: 'copying',
};

/** @param {Layout} layout */
const pathOf = layout => layout.nodes > 1 ? 'between nodes' : 'within a node';

/** @param {LinkSeries} series */
const linkPoints = series => series.bytes_us.map(([x, y]) => ({x, y}));

/**
 * The pieces of a Hockney fit, and an upright at each switch.
 * @param {any[]} pieces @param {Point[]} points @param {Look} look
 */
function fitSeries(pieces, points, look) {
  const sizes = points.map(point => Math.max(1, point.x));
  return pieces.flatMap((piece, i) => {
    const from = Math.max(piece.from_bytes, Math.min(...sizes));
    const to = pieces[i + 1]?.from_bytes ?? Math.max(...sizes);
    const line = Array.from({length: 25}, (_, step) => from * (to / from) ** (step / 24))
        .map(x => ({x, y: piece.alpha_us + x * piece.beta_ns_per_byte / 1000}));
    return [lineSeries(`fit, ${piece.path}`, look, line),
      uprightSeries('protocol switch', look, from, i ? points : [])];
  });
}

/** @param {Result} result */
function pingpongPanel(result) {
  const measured = groupBy(result.links.filter(series => series.quantity === PINGPONG), pathOf);
  const paths = [...measured].map(([path, all]) => ({
    path, look: lookAt(all[0].nodes > 1 ? 0 : 1), points: all.flatMap(linkPoints),
    pieces: (result.parameters.hockney ?? []).filter(piece => piece.path === path),
  }));
  const switches = paths.filter(({pieces}) => pieces.length > 1).map(({path, pieces}) =>
    `${path} at ${pieces.slice(1).map(piece => sayParameter('bytes', piece.from_bytes)).join(', ')}`);
  return paths.length > 0 && el('div',
      el('h3', 'Half a round trip', el('small', 'Markers are measured, lines are Hockney’s fit')),
      plot('Ping-pong times and their fit', SIZE_AXIS, TIME_AXIS, paths.flatMap(({path, look, points, pieces}) =>
        [dotSeries(path, look, points), ...fitSeries(pieces, points, look)])),
      el('div.legend', paths.map(({path, look}) => legendEntry(look, path))),
      el('p.note',
          switches.length ? `Protocol switches (dashed): ${switches.join('; ')}.` : 'No protocol switch was found.'));
}

/** Every other quantity, one layout at a time. @param {Result} result */
function quantitiesPanel(result) {
  const others = result.links.filter(series => series.quantity !== PINGPONG);
  const sized = others.filter(series => distinct(series.bytes_us.map(([bytes]) => bytes)).length > 1);
  const quantities = distinct(sized.map(series => series.quantity));
  const groups = groupBy(sized, pathOf);
  const body = el('div');
  /** @param {string} path */
  const draw = path => {
    const all = (groups.get(path) ?? []).map((series, _, group) => ({
      series, look: lookAt(quantities.indexOf(series.quantity)),
      name: wordFor(QUANTITIES, series.quantity) +
          (group.some(other => other !== series && other.quantity === series.quantity) ? `, ${sayLayout(series)}` : ''),
    }));
    fill(body, plot(`Other costs ${path}`, SIZE_AXIS, TIME_AXIS, all.map(({series, look, name}) =>
      dotSeries(name, look, linkPoints(series), {showLine: true, borderColor: look.colour, pointRadius: 3}))),
    el('div.legend', all.map(({look, name}) => legendEntry(look, name))));
  };
  const paths = [...groups.keys()].sort();
  if (paths.length) draw(paths[0]);
  const unsized = others.filter(series => !sized.includes(series) && series.bytes_us.length).map(series => {
    const times = series.bytes_us.map(([, us]) => us).sort((a, b) => a - b);
    return [wordFor(QUANTITIES, series.quantity), sayLayout(series), sayTime(times[times.length >> 1])];
  });
  return others.length > 0 && el('div',
      el('h3', 'Other operations', el('small', paths.length === 1 ? `Measured ${paths[0]}` : 'Measured')), body,
      paths.length > 1 && picker('Path', paths, paths[0], draw),
      unsized.length > 0 && table(['Operation', 'Layout', '>Time'], unsized));
}

/** @param {string} name @param {Record<string, unknown>[]} rows */
function parameterTable(name, rows) {
  const keys = distinct(rows.flatMap(Object.keys))
      .sort((a, b) => Number(a === 'fit_error') - Number(b === 'fit_error'));
  const headings = keys.map(key =>
    (rows.some(row => typeof row[key] === 'number') ? '>' : '') + sayParameterName(key));
  return rows.length > 0 && el(keys.length > 5 ? 'div.wide' : 'div', el('h3', sayParameterTable(name)),
      table(headings, rows.map(row => keys.map(key => sayParameter(key, row[key])))));
}

/** @param {Result} result */
function networkSection(result) {
  if (!result.links.length) {
    return section('network', 'Point-to-point',
        'None was measured, so the models rest on the collectives’ timings alone.');
  }
  const {path, latency_us: latency, bandwidth_mb_per_s: bandwidth} = result.headline;
  return section('network', 'Point-to-point',
      'What one message costs. Each algorithm’s model starts from these figures.',
      el('div.tiles', latency ? tile('Latency', sayTime(latency), path) : null,
          bandwidth ? tile('Bandwidth', sayBandwidth(bandwidth), path) : null),
      el('div.columns', pingpongPanel(result), quantitiesPanel(result)),
      el('div.columns.parameters',
          Object.entries(result.parameters).map(([name, rows]) => parameterTable(name, rows))));
}
