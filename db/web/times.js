// The tables beside the map: the rules, and every candidate's time for one call.
'use strict';

/** @param {Rule} rule @param {Evidence} evidence */
function sayEvidence(rule, {level}) {
  if (level === 'proved') return 'proved';
  return `${level}; ${rule.verified ? 'its rule was proved elsewhere' : 'no proof'}`;
}

/** Whichever layouts the map has room for, this has all of them. @param {View} view */
function allRulesTable({result, target, collective}) {
  const regions = regionsOf(result, target, collective.name);
  const ruleset = rulesetOf(result, target, collective.name);
  const races = racesOf(result, target, collective.name);
  const byPpn = regions.some(region => region.from_ppn > 1 || region.to_ppn < Infinity);
  const details = el('details', el('summary', `All ${sayCount(regions.length, 'rule')} for ${collective.name}`));
  /** @param {Region} region */
  const row = region => [
    saySpan(region.from_ranks, region.to_ranks), ...(byPpn ? [saySpan(region.from_ppn, region.to_ppn)] : []),
    sayStretch(region), sayChoice(region.rule),
    distinct(races.filter(race => region.rule.verified && regionHas(region, race)).map(sayLayout)).join(', ') || '–',
  ];
  const headings = ['Ranks', ...(byPpn ? ['Per node'] : []), ruleset?.times_ranks ? 'Size, of all blocks' : 'Sizes',
    'Algorithm', 'Proved on'];
  details.addEventListener('toggle', () => details.append(table(headings, regions.map(row))), {once: true});
  return regions.length > 0 && details;
}

/** @param {View} view */
function rulesPanel(view) {
  const rows = stretchesOn(view, view.layout).filter(({rule}) => !isDefault(rule))
      .map(({stretch, rule, evidence}) => [sayStretch(stretch), sayChoice(rule), sayEvidence(rule, evidence)]);
  return [
    rows.length ? table([`Sizes on ${sayLayout(view.layout)}`, 'Algorithm', 'On this layout'], rows) :
                  el('p.note', `Every call on ${sayLayout(view.layout)} keeps the default.`),
    allRulesTable(view),
  ];
}

/** @param {View} view */
const ruleOfCall = ({result, target, collective, layout, call}) =>
  ruleAt(rulesFor(result, target, collective.name, layout), call.bytes);

/** What the call gets, and on what grounds. @param {View} view */
function sayCallChoice(view) {
  const {target, layout, call} = view;
  const rule = ruleOfCall(view);
  if (isDefault(rule)) {
    const reason = ownMember(layout.reasons, target)?.find(({sizes}) => sizes.includes(call.bytes));
    return ['This call keeps the ', el('b', 'default'), reason ? [' – ', withOptionsAsCode(reason.advice), '.'] :
        '. The command below says why.'];
  }
  const {level, races: [race]} = evidenceFor(view, layout, rule, {from: call.bytes, below: call.bytes + 1});
  const elsewhere = rule.verified ? 'Its rule was proved on other calls.' : 'Its rule has no proof.';
  return ['This call gets ', el('b', sayChoice(rule)), '. ', el('b', capitalised(level)), ': ',
    race ? `in paired runs it took ${sayTime(race.tuned_us)}, and the default ${sayTime(race.default_us)}.` :
        `it was ${level === 'timed' ? 'timed for this call, but not in pairs with the default' :
            'never timed for this call'}. ${elsewhere}`];
}

/** @param {View} view */
function timesTable(view) {
  const {target, collective, layout, call} = view;
  const rule = ruleOfCall(view);
  const [untuned] = call.predicted_us;
  const rows = collective.candidates.map((candidate, index) => ({
    candidate, predicted: call.predicted_us[index],
    timed: layout.measured.find(([each, bytes]) => each === index && bytes === call.bytes),
  })).filter(({candidate}) => isDefault(candidate) || candidate.target === target)
      .map(row => ({...row, order: row.predicted ?? row.timed?.[2] ?? Number.MAX_VALUE}))
      .sort((a, b) => a.order - b.order)
      .map(({candidate, predicted, timed}) => [
        [sayChoice(candidate), ' ', sameChoice(candidate, rule) ? el('span.badge.chosen', 'chosen') : el('small',
            predicted === null && !isDefault(candidate) ? 'does not run this call' :
            !candidate.admitted && `left out${candidate.obstacle ? `: ${candidate.obstacle}` : ''}`)],
        predicted ? sayTime(predicted) : '–',
        predicted && untuned ? sayGain(untuned / predicted) : '–',
        timed ? [sayTime(timed[2]), timed[3] > 1 && [' ', el('small', sayCount(timed[3], 'timing'))]] : '–',
      ]);
  return [
    table(['Candidate', '>Predicted', '>Predicted gain', '>Timed'], rows, sayCall(collective.name, layout, call.bytes)),
    el('p.note', 'The same times, with intervals and with the algorithms that were never timed: ',
        shellCode(`colltune explain ${collective.name} --target ${target} --nodes ${layout.nodes} ` +
            `--ppn ${layout.ppn}${call.bytes ? ` --bytes ${call.bytes}` : ''}`)),
  ];
}
