// Signing in and out, and which view the address stands for.
'use strict';

const RUNS_PER_PAGE = 100;
const RUNS_OF_A_CLUSTER = 20;
const RUNS_PER_PLOT = 1000;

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

// A loader fetches what its view needs, and the view is built only if its address is still the page's.

/** @param {Place} query @returns {Promise<ListedCluster[]>} */
const getClusters = async (query = {}) => (await getJson('clusters', query)).clusters;

/** @param {string} id */
async function loadRun(id) {
  /** @type {Result} */
  const result = await getJson(runPath(id));
  const {cluster, mpi} = result;
  const [{runs: [previous]}, [listed]] = await Promise.all([
    getJson('runs', {cluster, mpi, before: id, limit: 1}), getClusters({cluster, mpi})]);
  return () => runView(id, result, previous, listed.drift);
}

/** @param {string[]} ids */
async function loadComparison(ids) {
  const results = await Promise.all(ids.map(id => getJson(runPath(id))));
  return () => comparisonView(ids, results);
}

/** @param {string} name @param {string} days */
async function loadCluster(name, days = 'all') {
  const [[cluster], page] = await Promise.all([
    getClusters({cluster: name}), getJson('runs', {cluster: name, limit: RUNS_OF_A_CLUSTER})]);
  if (!cluster) throw new Error('there is no such cluster');
  const pasts = await Promise.all(cluster.mpis.flatMap(mpi => mpi.series)
      .map(({series}) => getJson(`series/${series}`, {limit: RUNS_PER_PLOT})));
  return () => clusterView(cluster, pasts, page, days);
}

/** @param {string} cluster Empty for all. @param {string} [before] */
async function loadRuns(cluster, before) {
  const [clusters, page] = await Promise.all([
    getClusters(), getJson('runs', {...cluster && {cluster}, ...before && {before}, limit: RUNS_PER_PAGE})]);
  return () => runsView(clusters, cluster, page);
}

/** @param {Record<string, string>} place @returns {Promise<() => Content>} */
async function loadView(place) {
  if (place.run) return loadRun(place.run);
  if (place.compare && place.with) return loadComparison([place.compare, place.with]);
  if ('runs' in place) return loadRuns(place.runs, place.before);
  if (place.cluster) return loadCluster(place.cluster, place.days);
  const clusters = await getClusters();
  return () => overviewView(clusters);
}

/** @param {unknown} error */
function failureView(error) {
  if (error instanceof TokenRefused) {
    localStorage.removeItem(TOKEN_KEY);
    setPickedRuns([]);
    return signInView(error.message);
  }
  return section('failure', 'This cannot be shown', '',
      warning(`${capitalised(causeOf(error))}.`), el('p', link({}, 'All clusters')));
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
  const isLatest = () => mine === navigations;
  main.setAttribute('aria-busy', 'true');
  const view = await loadView(place).then(build => isLatest() && build())
      .catch(error => isLatest() && failureView(error));
  if (!isLatest()) return;
  fill(main, view).setAttribute('aria-busy', 'false');
  document.title = `${main.querySelector('h1, h2')?.textContent}: colltune dashboard`;
  document.getElementById('signed-in')?.toggleAttribute('hidden', !localStorage.getItem(TOKEN_KEY));
  main.focus({preventScroll: true});
  scrollTo(0, 0);
}

document.getElementById('sign-out')?.addEventListener('click', () => {
  localStorage.removeItem(TOKEN_KEY);
  navigate();
});
// Another tab has signed in or out, perhaps while this one was in the browser's cache of pages.
addEventListener('storage', ({key}) => (key ?? TOKEN_KEY) === TOKEN_KEY && navigate());
addEventListener('pageshow', ({persisted}) => persisted && navigate());
addEventListener('hashchange', navigate);
navigate();
