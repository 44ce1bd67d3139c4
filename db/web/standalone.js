// Starts report.html from the result that it holds.
'use strict';

{
  /** @type {Result} */
  const result = JSON.parse(document.getElementById('result')?.textContent ?? '');
  document.title = `${result.cluster}: colltune report`;
  const show = () => fill(document.getElementsByTagName('main')[0], reportOf(result));
  addEventListener('hashchange', () => {
    show();
    scrollTo(0, 0);
  });
  show();
}
