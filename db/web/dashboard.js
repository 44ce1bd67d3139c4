// Signing in, and which view the address stands for.
'use strict';

// The token travels in a header and never in a cookie, so no other site can make use of it.
// One proxy may serve several dashboards, each under its own path and with its own token.
const TOKEN_KEY = `colltune-read-token${new URL('.', location.href).pathname.slice(0, -1)}`;
const RUNS_PER_PAGE = 200;

class NotSignedIn extends Error {}

/** @param {string} path */
async function request(path) {
  const token = localStorage.getItem(TOKEN_KEY);
  if (!token) throw new NotSignedIn('');
  if (!/^[!-~]+$/.test(token)) throw new NotSignedIn('a token is one word of ASCII');
  const response = await fetch(`api/${path}`, {headers: {Authorization: `Bearer ${token}`}});
  if (response.ok) return response;
  const {error} = await response.json().catch(() => ({error: `HTTP ${response.status}`}));
  throw [401, 403].includes(response.status) ? new NotSignedIn(error) : new Error(error);
}

/** @param {string} path */
const getJson = async path => (await request(path)).json();

/** @param {string} id */
const runPath = id => `runs/${encodeURIComponent(id)}`;

/** @param {string} cause */
function signInView(cause) {
  const input = /** @type {HTMLInputElement} */ (withAttributes(el('input'),
      {'type': 'password', 'aria-label': 'Read token', 'autocomplete': 'off', 'required': ''}));
  const form = el('form.actions', input, el('button.primary', 'Sign in'));
  form.addEventListener('submit', event => {
    event.preventDefault();
    localStorage.setItem(TOKEN_KEY, input.value.trim());
    navigate();
  });
  return section('sign-in', 'Sign in', 'Paste the read token, from read.token in the server’s dashboard folder.',
      cause && warning(`${capitalised(cause)}.`), form);
}

/** @param {string} id @returns {Promise<Content>} */
async function runView(id) {
  /** @type {Result} */
  const result = await getJson(runPath(id));
  const query = new URLSearchParams({cluster: result.cluster, before: id, limit: '1'});
  const {runs: [previous]} = await getJson(`runs?${query}`);
  /** @param {string} name @param {string} path */
  const download = (name, path) => downloadButton(name, async () => (await request(path)).blob());
  return [
    el('nav.trail', link({}, 'Clusters'), link({cluster: result.cluster}, result.cluster), el('span.actions',
        previous && link({compare: previous.id, with: id}, 'Compare with the run before'),
        download('report.html', `${runPath(id)}/report.html`), download('result.json', runPath(id)))),
    reportOf(result),
  ];
}

/** @param {Record<string, string>} place @returns {Promise<Content>} */
async function viewOf(place) {
  if (place.run) return runView(place.run);
  if (place.compare && place.with) {
    const ids = [place.compare, place.with];
    return comparisonView(ids, await Promise.all(ids.map(id => getJson(runPath(id)))));
  }
  if (!place.cluster) return clustersView((await getJson('clusters')).clusters);
  const {runs, more} = await getJson(`runs?${new URLSearchParams({...place, limit: String(RUNS_PER_PAGE)})}`);
  if (!runs.length) throw new Error('there is no such cluster');
  return clusterView(runs, more);
}

/** @param {unknown} error */
function failureView(error) {
  if (error instanceof NotSignedIn) {
    localStorage.removeItem(TOKEN_KEY);
    return signInView(error.message);
  }
  const cause = error instanceof Error ? error.message : String(error);
  return section('failure', 'This cannot be shown', '',
      warning(`${capitalised(cause)}.`), el('p', link({}, 'All clusters')));
}

let navigations = 0;

async function navigate() {
  const {token, ...place} = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  if (token) {
    localStorage.setItem(TOKEN_KEY, token);
    history.replaceState(null, '', hashOf(place));
  }
  const main = document.getElementsByTagName('main')[0];
  const mine = ++navigations;
  main.setAttribute('aria-busy', 'true');
  const view = await viewOf(place).catch(failureView);
  if (mine !== navigations) return;
  fill(main, view).setAttribute('aria-busy', 'false');
  document.title = `${main.querySelector('h1, h2')?.textContent}: colltune dashboard`;
  document.getElementById('sign-out')?.toggleAttribute('hidden', !localStorage.getItem(TOKEN_KEY));
  scrollTo(0, 0);
}

document.getElementById('sign-out')?.addEventListener('click', () => {
  localStorage.removeItem(TOKEN_KEY);
  navigate();
});
addEventListener('hashchange', navigate);
navigate();
