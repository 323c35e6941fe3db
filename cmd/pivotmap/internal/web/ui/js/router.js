// Keeps the view and its parameters in the address, as #/view?key=value.

/** @typedef {Record<string, string | number | undefined>} Params */

export function route() {
  const [, view = "", query = ""] = location.hash.match(/^#\/([^?]*)\??(.*)$/) ?? [];
  return { view: view || "overview", params: Object.fromEntries(new URLSearchParams(query)) };
}

/** @param {Params} params Empty values are left out. */
export function encode(params) {
  const pairs = Object.entries(params).filter(([, value]) => value !== undefined && value !== "");
  return pairs.length ? `?${new URLSearchParams(pairs.map(([key, value]) => [key, String(value)]))}` : "";
}

/** @type {(view: string, params?: Params) => string} */
export const href = (view, params = {}) => `#/${view}${encode(params)}`;

/** @type {(changes: Params) => string} The present address, with some parameters changed. */
export const here = (changes) => href(route().view, { ...route().params, ...changes });

/** Draws the view and the panel again, from fresh data. */
export const refresh = () => dispatchEvent(new Event("refresh"));

/** @param {string} address */
export function go(address) {
  if (address === location.hash) refresh();
  else location.hash = address;
}

/** @param {Params} changes Notes them in the address, for a view that has already drawn them. */
export function note(changes) {
  history.replaceState(null, "", here(changes));
  dispatchEvent(new Event("noted"));
}
