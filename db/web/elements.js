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

/** @param {string} kind @param {Content} label @param {() => void} action */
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

/** @param {string} id @param {string} title @param {Content} lead @param {...Content} content */
function section(id, title, lead, ...content) {
  return withAttributes(el('section.card', el('h2', title), lead && el('p.lead', lead), content), {id});
}

/**
 * @param {string[]} headings One that starts with ">" is of a column of numbers.
 * @param {Content[][]} rows
 */
function table(headings, rows) {
  /** @param {string} tag @param {Content[]} cells */
  const line = (tag, cells) =>
    el('tr', cells.map((cell, i) => el(headings[i].startsWith('>') ? `${tag}.number` : tag, cell)));
  return el('div.scrolls', el('table',
      el('thead', line('th', headings.map(heading => heading.replace(/^>/, '')))),
      el('tbody', rows.map(row => line('td', row)))));
}

/** @param {string} label @param {string} figure @param {Content} remark */
const tile = (label, figure, remark) => el('div.tile', el('span', label), el('strong', figure), el('small', remark));

/** @param {Content} text */
const warning = text => el('p.warning', text);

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
