// Starts report.html from the result that it holds.
'use strict';

{
  /** @type {Result} */
  const result = JSON.parse(document.getElementById('result')?.textContent ?? '');
  document.title = `${result.cluster}: colltune report`;
  fill(document.getElementsByTagName('main')[0], reportOf(result));
}
