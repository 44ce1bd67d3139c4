// Numbers, names and dates as people read them.
'use strict';

/** Three digits, or all of a larger whole part. @param {number} value */
function sayNumber(value) {
  const rounded = Math.abs(value) >= 1000 ? Math.round(value) : Number(value.toPrecision(3));
  return rounded.toLocaleString('en-US', {maximumSignificantDigits: 15});
}

/** @param {number} value @param {number} step @param {string[]} units */
function sayScaled(value, step, units) {
  let unit = 0;
  for (; value >= step && unit + 1 < units.length; unit++) value /= step;
  return `${sayNumber(value)} ${units[unit]}`;
}

/** @param {number} bytes */
const sayBytes = bytes => sayScaled(bytes, 1024, ['B', 'KiB', 'MiB', 'GiB', 'TiB']);

/** For a threshold or a call, which rounding would move. @param {number} bytes */
function sayExactBytes(bytes) {
  const unit = 1024 ** Math.floor(Math.log2(bytes || 1) / 10);
  if (bytes % unit === 0 || Number((bytes / unit).toPrecision(3)) * unit === bytes) return sayBytes(bytes);
  return bytes % 1024 ? `${sayNumber(bytes)}\u00a0B` : `${sayNumber(bytes / 1024)}\u00a0KiB`;
}

/** Both ends belong to it. @param {number} from @param {number} to */
const saySpan = (from, to) => to === Infinity ? `${from} or more` : from === to ? `${from}` : `${from}–${to}`;

/** @param {number} us */
const sayTime = us => us === 0 ? '0' : sayScaled(1000 * us, 1000, ['ns', 'µs', 'ms', 's']);

/** @param {number} megabytes Per second. */
const sayBandwidth = megabytes => sayScaled(megabytes, 1000, ['MB/s', 'GB/s', 'TB/s']);

/** @param {number} gain */
const sayGain = gain => `${gain.toFixed(gain < 10 ? 2 : 1)}×`;

/** @param {number} share */
const sayPercent = share => `${(100 * share).toFixed(share < 0.1 ? 1 : 0)}%`;

/** @param {number} share */
const sayChange = share => Math.abs(share) < 0.0005 ? '0%' : (share < 0 ? '−' : '+') + sayPercent(Math.abs(share));

/** @param {number} count @param {string} noun */
const sayCount = (count, noun) => `${sayNumber(count)} ${noun}${count === 1 ? '' : 's'}`;

/** @param {Layout} layout */
const sayLayout = layout => `${layout.nodes} × ${layout.ppn}`;

/** @param {Layout} layout */
const sayLayoutInFull = layout => `${sayCount(layout.nodes, 'node')} of ${sayCount(layout.ppn, 'rank')}`;

/** @param {string} collective @param {Layout} layout @param {number} bytes */
const sayCall = (collective, layout, bytes) =>
  `${collective}${bytes ? ` of ${sayExactBytes(bytes)}` : ''} on ${sayLayout(layout)}`;

/** @param {string | number} time */
const sayDay = time =>
  new Date(time).toLocaleDateString('en-GB', {day: 'numeric', month: 'short', year: 'numeric', timeZone: 'UTC'});

/** @param {string} time */
const sayMoment = time => `${sayDay(time)}, ${time.slice(11, 16)} UTC`;

/** @param {Choice} choice */
function sayChoice(choice) {
  return [
    choice.algorithm,
    choice.segment && `${sayBytes(choice.segment)} segments`,
    choice.fanout && `fan-out ${choice.fanout}`,
    choice.radix && `radix ${choice.radix}`,
  ].filter(Boolean).join(', ');
}

/** @param {string} text */
const capitalised = text => text.charAt(0).toUpperCase() + text.slice(1);

/**
 * A key's wording, or the key itself for one that this page has not heard of.
 * @param {Record<string, string>} wordings @param {string} key
 */
const wordFor = (wordings, key) => ownMember(wordings, key) ?? key.replaceAll('_', ' ');

/**
 * Keys come from documents, and "constructor" must find nothing.
 * @template T @param {Record<string, T> | undefined} object @param {string} key
 */
const ownMember = (object, key) =>
  object && Object.prototype.hasOwnProperty.call(object, key) ? object[key] : undefined;

/** @param {string} target */
const sayTarget = target => wordFor({library: 'Rules file', selector: 'Selector'}, target);

/** @param {string} key Of a parameter, ending in its unit. */
function sayParameterName(key) {
  const names = {
    from_bytes: 'From', alpha_us: 'Start-up α', beta_ns_per_byte: 'Per byte β', latency_us: 'Latency L',
    send_overhead_us: 'Send o', receive_overhead_us: 'Receive o', gap_us: 'Gap g',
    gap_ns_per_byte: 'Per byte G', ns_per_byte: 'Per byte', what: 'Work',
    leaf_nodes: 'Nodes under a leaf', hop_us: 'Hop within it', level_us: 'Each level adds',
  };
  return ownMember(names, key) ?? capitalised(key.replace(/_(us|ns_per_byte|bytes)$/, '').replaceAll('_', ' '));
}

/** @param {string} key @param {unknown} value */
function sayParameter(key, value) {
  if (typeof value !== 'number') return String(value ?? '–');
  if (value === 0 && key !== 'bytes' && key !== 'from_bytes') return '0';
  if (key.endsWith('_us')) return sayTime(value);
  if (key.endsWith('ns_per_byte')) return `${sayNumber(value)} ns`;
  if (key.endsWith('bytes')) return sayBytes(value);
  return key.endsWith('error') ? sayPercent(value) : sayNumber(value);
}

/** @param {string} key */
const sayParameterTable = key =>
  capitalised(wordFor({loggp: 'LogGP', rates: 'Other costs', asides: 'Uneven blocks and other timing methods'}, key));
