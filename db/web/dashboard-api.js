// The token, and all that talks to the server.
'use strict';

// The token travels in a header and never in a cookie, so no other site can make use of it.
// One proxy may serve several dashboards, each under its own path and with its own token.
const TOKEN_KEY = `colltune-read-token${new URL('.', location.href).pathname.slice(0, -1)}`;

class TokenRefused extends Error {}

/** @param {string} path @param {RequestInit} [options] */
async function request(path, options, token = localStorage.getItem(TOKEN_KEY)) {
  if (!token) throw new TokenRefused('');
  if (!/^[!-~]+$/.test(token)) throw new TokenRefused('a token is one word of ASCII');
  const response = await fetch(`api/${path}`, {...options, headers: {Authorization: `Bearer ${token}`}})
      .catch(() => Promise.reject(new Error('the dashboard cannot be reached')));
  if (response.ok) return response;
  const {error} = await response.json().catch(() => ({error: `HTTP ${response.status}`}));
  throw [401, 403].includes(response.status) ? new TokenRefused(error) : new Error(error);
}

/** @param {Place} place */
const queryOf = place => new URLSearchParams(Object.entries(place).map(([key, value]) => [key, String(value)]));

/** @param {string} path @param {Place} query */
const getJson = async (path, query = {}) => (await request(`${path}?${queryOf(query)}`)).json();

/** @param {string | number} id */
const runPath = id => `runs/${encodeURIComponent(id)}`;

/** @param {unknown} error */
const causeOf = error => error instanceof Error ? error.message : String(error);

/** A place for a message that a screen reader says at once. */
const alertBox = () => withAttributes(el('div.alert'), {role: 'alert'});

/** Buttons for a run's files. @param {string | number} id @param {string[]} names Of its tuning files. */
function runFiles(id, names, withResults = true) {
  const alert = alertBox();
  /** @param {string} name @param {string} path */
  const fileButton = (name, path) => button('button.file', name, async () => {
    fill(alert);
    try {
      const contents = await (await request(runPath(id) + path)).blob();
      downloadButton(name, async () => contents).click();
    } catch (error) {
      fill(alert, warning(`${name} was not downloaded: ${causeOf(error)}.`));
    }
  });
  return el('div.run-files',
      names.length > 0 && el('p', el('b', 'Tuning files'), names.map(name => fileButton(name, `/files/${name}`))),
      withResults && el('p', el('b', 'Results'), fileButton('report.html', '/report.html'),
          fileButton('result.json', '')),
      alert);
}
