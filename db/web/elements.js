// Building blocks of the pages. Text enters the document only through these, and so stays text.
'use strict';

/**
 * @param {string} kind A tag and its classes, as in "p.note".
 * @param {...Content} content
 * @returns {HTMLElement}
 */
function el(kind, ...content) {
  const [tag, ...classes] = kind.split('.');
  const element = document.createElement(tag);
  if (classes.length) element.classList.add(...classes);
  return fill(element, content);
}

/** @param {HTMLElement} element @param {...Content} content Replaces what the element holds. */
function fill(element, ...content) {
  /** @param {Content} item */
  const add = item => Array.isArray(item) ? item.forEach(add) : item && element.append(item);
  element.replaceChildren();
  add(content);
  return element;
}

/**
 * The same, and the focus goes to the control that takes the place of the one that had it.
 * @param {HTMLElement} element @param {...Content} content
 */
function refill(element, ...content) {
  const controls = () => /** @type {HTMLElement[]} */ ([...element.querySelectorAll('button, select')]);
  const focused = controls().findIndex(control => control === document.activeElement);
  fill(element, content);
  controls()[focused]?.focus({preventScroll: true});
}

/** @param {HTMLElement} element @param {Record<string, string>} attributes */
function withAttributes(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

/** @param {HTMLElement} element @param {Record<string, string>} properties */
function withStyle(element, properties) {
  for (const [name, value] of Object.entries(properties)) element.style.setProperty(name, value);
  return element;
}

/** @param {number} share */
const asPercent = share => `${100 * share}%`;

/** @param {string} kind @param {Content} label @param {(event: MouseEvent) => void} action */
function button(kind, label, action) {
  const element = withAttributes(el(kind, label), {type: 'button'});
  element.addEventListener('click', action);
  return element;
}

/**
 * A row of buttons of which one is pressed.
 * @param {string} label @param {string[]} keys @param {string} chosen
 * @param {(key: string) => void} choose @param {(key: string) => string} [say]
 */
function picker(label, keys, chosen, choose, say = key => key) {
  const buttons = keys.map(key => withAttributes(button('button', say(key), () => {
    buttons.forEach((each, i) => each.setAttribute('aria-pressed', String(keys[i] === key)));
    choose(key);
  }), {'aria-pressed': String(key === chosen)}));
  return withAttributes(el('div.picker', buttons), {'role': 'group', 'aria-label': label});
}

/**
 * @param {string} label @param {string[][]} options Each is a key and its wording.
 * @param {string} chosen @param {(key: string) => void} choose
 */
function menu(label, options, chosen, choose) {
  const select = /** @type {HTMLSelectElement} */ (
    el('select', options.map(([key, text]) => withAttributes(el('option', text), {value: key}))));
  select.value = chosen;
  select.addEventListener('change', () => choose(select.value));
  return el('label.menu', el('span', label), select);
}

/** @param {string} id @param {string} title @param {Content} lead @param {...Content} content */
function section(id, title, lead, ...content) {
  return withAttributes(el('section.card', el('h2', title), lead && el('p.lead', lead), content), {id});
}

/**
 * @param {string[]} headings One that starts with ">" is of a column of numbers.
 * @param {Content[][]} rows
 * @param {string} [caption] With one, the table is a stop for the keyboard, and each row's first cell names it.
 */
function table(headings, rows, caption) {
  /** @param {Content} content @param {number} column @param {string} [scope] Of a heading. */
  const cell = (content, column, scope) => withAttributes(
      el(`${scope ? 'th' : 'td'}${headings[column].startsWith('>') ? '.number' : ''}`, content), scope ? {scope} : {});
  const element = el('div.scrolls', el('table', caption && el('caption', caption),
      el('thead', el('tr', headings.map((heading, i) => cell(heading.replace(/^>/, ''), i, 'col')))),
      el('tbody', rows.map(row => el('tr', row.map((content, i) => cell(content, i, caption && !i ? 'row' : '')))))));
  return caption ? withAttributes(element, {'role': 'region', 'aria-label': caption, 'tabindex': '0'}) : element;
}

/** @param {string} label @param {string} figure @param {Content} remark */
const tile = (label, figure, remark) => el('div.tile', el('span', label), el('strong', figure), el('small', remark));

/** @param {Content} text */
const warning = text => el('p.warning', text);

/** Lines break after a word or a comma, and not at an option's hyphens. @param {string} text */
const shellCode = text =>
  el('code', text.split(' ').map((word, i) => [i > 0 && ' ',
    word.match(/[^,]*,|[^,]+/g)?.map(part => el('span.word', part))]));

/** @param {string} text */
const withOptionsAsCode = text =>
  text.split(/(--[a-z]+ [\w-]+(?:,[\w-]+)*)/).map((part, i) => i % 2 ? shellCode(part) : part);

/** @param {string} name @param {() => Promise<Blob>} contents */
function downloadButton(name, contents) {
  return button('button.file', name, async () => {
    const href = URL.createObjectURL(await contents());
    withAttributes(el('a'), {href, download: name}).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
  });
}

/** @template T @param {T[]} items */
const distinct = items => [...new Set(items)];

/** @template T @param {T[]} items @param {(item: T) => string} keyOf */
function groupBy(items, keyOf) {
  /** @type {Map<string, T[]>} */
  const groups = new Map();
  for (const item of items) {
    const group = groups.get(keyOf(item)) ?? [];
    group.push(item);
    groups.set(keyOf(item), group);
  }
  return groups;
}
