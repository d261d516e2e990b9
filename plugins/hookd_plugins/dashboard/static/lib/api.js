// Talking to hookd. The token is kept in localStorage, which unlike a cookie belongs to this port alone.

const given = new URLSearchParams(location.search).get("token");
export const stored = {
  get: (key) => attempt(() => localStorage.getItem(key)),
  set: (key, value) => attempt(() => localStorage.setItem(key, value)),
};
if (given) stored.set("token", given);

function attempt(useStorage) {
  try {
    return useStorage();
  } catch {
    return null; // the browser is set to keep nothing
  }
}

export class Refused extends Error {
  constructor({ cause, fix = "" }) {
    super(cause);
    this.fix = fix;
  }
}

export function query(values) {
  return new URLSearchParams(Object.entries(values).filter(([, value]) => value || value === 0)).toString();
}

function showOffline(text) {
  const banner = document.getElementById("offline");
  if (banner.textContent !== text) Object.assign(banner, { textContent: text, hidden: !text });
}

async function request(address, options) {
  const headers = { Authorization: `Bearer ${given ?? stored.get("token")}` };
  let response;
  try {
    response = await fetch(address, { ...options, headers });
  } catch (error) {
    if (error.name === "AbortError") throw error;
    showOffline("hookd is not answering. Run “hookd ui” to bring it back.");
    throw new Refused({ cause: "hookd is not answering", fix: "run `hookd ui`" });
  }
  showOffline(response.status === 401 ? "This page has no valid token. Open the address that “hookd ui” prints." : "");
  if (!response.ok) throw new Refused(await response.json());
  return response;
}

/** A page's line to hookd, for one project. Its reads end when the page is left; its changes do not. */
export function connect(project, signal) {
  const read = (name, values = {}) => request(`/api/${name}?${query({ project, ...values })}`, { signal });
  return {
    get: async (name, values) => (await read(name, values)).json(),
    blob: async (name, values) => (await read(name, values)).blob(),
    async post(name, values = {}) {
      const options = { method: "POST", body: JSON.stringify(values) };
      return (await request(`/api/${name}?${query({ project })}`, options)).json();
    },
    /** Call `work` again and again while the tab is visible, never two at once. */
    async every(ms, work) {
      for (;;) {
        await new Promise((resolve) => setTimeout(resolve, ms));
        if (signal?.aborted) return;
        if (!document.hidden) await work().catch(ignoreRefusal);
      }
    },
  };
}

export function ignoreRefusal(error) {
  if (!(error instanceof Refused) && error.name !== "AbortError") throw error;
}

/** Wrap a request so that an answer is dropped when a later request has been made. */
export function latestOnly(ask, use) {
  let latest = 0;
  return async (...given) => {
    const own = ++latest;
    const answer = await ask(...given);
    if (own === latest) use(answer, ...given);
  };
}
