// Accepting a new level, and taking that back.
'use strict';

/** @param {string} label @param {Record<string, string>} attributes */
function inputField(label, attributes) {
  const input = /** @type {HTMLInputElement} */ (withAttributes(el('input'), attributes));
  return {input, element: attributes.type === 'checkbox' ? el('label.tick', input, el('span', label)) :
                                                           el('label.field', el('span', label), input)};
}

/**
 * A form that sends a request for each series that is ticked. The accept token is asked for each time, and never kept.
 * @param {{title: string, lead: string, verb: string, method: string}} words
 * @param {{series: number, label: string, run?: number}[]} items
 */
function acceptanceForm({title, lead, verb, method}, items) {
  const accepts = method === 'POST';
  const ticks = items.map(({label}) => inputField(label, {type: 'checkbox', ...accepts && {checked: ''}}));
  const note = inputField('Why (optional)', {type: 'text', maxlength: '200'});
  const token = inputField('Token, from accept.token in the server’s dashboard folder',
      {type: 'password', autocomplete: 'off', required: ''});
  const alert = alertBox();
  const form = el('form', el('p.note', lead), ticks.map(({element}) => element), accepts && note.element,
      token.element, el('button.primary', verb), alert);
  form.addEventListener('submit', async event => {
    event.preventDefault();
    const ticked = items.filter((_, i) => ticks[i].input.checked);
    try {
      if (!ticked.length) throw new Error('tick at least one figure');
      for (const {series, run} of ticked) {
        const body = accepts ? JSON.stringify({run, note: note.input.value.trim() || undefined}) : null;
        await request(`series/${series}/accept`, {method, body}, token.input.value.trim());
      }
      navigate();
    } catch (error) {
      fill(alert, warning(`${capitalised(causeOf(error))}.`));
    }
  });
  return el('details.acceptance', el('summary', title), form);
}

/** The run that the reader sees is the one that is accepted, even if a later one has come. @param {Standing[]} flags */
const acceptForm = flags => acceptanceForm({
  title: 'Accept the new level', verb: 'Accept', method: 'POST',
  lead: 'The flag comes down, and a new baseline starts at the latest run.',
}, inFigureOrder(flags).map(flag => ({...flag, label: `${sayFigure(flag)}: ${figureOf(flag).say(flag.value)}`})));

/** @param {Standing[]} standings @param {(standing: Standing) => SeriesHistory} pastOf @returns {Content} */
function acceptedLevels(standings, pastOf) {
  const accepted = inFigureOrder(standings).filter(each => pastOf(each).acceptances.length);
  return accepted.length > 0 && [
    el('ul.accepted', accepted.map(standing => pastOf(standing).acceptances.map(each => el('li',
        `${sayFigure(standing)}: the level of `, link({run: each.run}, sayDay(each.created)),
        ` was accepted on ${sayDay(each.accepted)}`, each.note && ` (${each.note})`, '.')))),
    acceptanceForm({
      title: 'Take an acceptance back', verb: 'Take back', method: 'DELETE',
      lead: 'The figure is judged against the baseline that it had before its last acceptance.',
    }, accepted.map(standing => ({series: standing.series, label: sayFigure(standing)}))),
  ];
}
