// Turns values into words.

/** @param {number} n */
export const number = (n) => n.toLocaleString("en");

/** @type {(n: number, noun: string) => string} */
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

/** @param {string} word */
export const spaced = (word) => word.replaceAll("_", " ");

/** @param {string} id Splits a tool's id into its environment and its name. */
export const splitId = (id) => [id.slice(0, id.indexOf("/")), id.slice(id.indexOf("/") + 1)];

/** @param {Api.Proof} proof */
export const proofWords = (proof) => (proof.simulated ? `${proof.status}, simulated` : proof.status);

/** @param {Api.Control} control */
export function controlWords({ kind, tool, type, from, to }) {
  if (kind === "approve") return `Require approval for ${tool}`;
  if (kind === "redact") return `Redact ${type} from ${tool}`;
  if (kind === "isolate") return `Stop ${type} crossing from ${from} to ${to}`;
  return `Remove ${tool}`;
}

/** @param {Api.Fixes} fixes */
export function cutWords(fixes) {
  const set = `${count(fixes.controls.length, "control")}, costing ${number(fixes.cost)}`;
  if (!fixes.feasible) return `No allowed set closes every path: ${number(fixes.remaining)} stay open under ${set}.`;
  return `All paths close under ${set}. ${fixes.optimal ? "No cheaper set does it." : "This is approximate: a cheaper set may exist."}`;
}

/** @param {Api.Choice} choice What a control does with no other. */
export function aloneWords({ paths_closed: paths, confirmed_closed: pivots }) {
  const closes = paths ? `Closes ${count(paths, "path")} alone` : "Closes no path alone";
  return pivots ? `${closes}; stops ${count(pivots, "confirmed pivot")}` : closes;
}
