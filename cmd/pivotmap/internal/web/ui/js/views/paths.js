// Finds the paths between two picks.
import { get } from "../api.js";
import { box, h } from "../dom.js";
import { legend } from "../draw/marks.js";
import { pathList, pathMap } from "../draw/routes.js";
import { card, empty, field, form, heading, later, noTools, notice, select } from "../parts.js";
import { picker } from "../picker.js";
import { go, href, route } from "../router.js";
import { count, number } from "../words.js";

const drawn = 8;
const step = 20;
const most = 500;
const kinds = [
  ["", "Any"],
  ["identifier", "Identifier"],
  ["leak", "Leak"],
  ["injection", "Injection"],
];

/** @type {(view: string, params: Record<string, string>, ...extra: HTMLElement[]) => HTMLElement} The form that chooses which paths a view is about. */
export function selectionForm(view, params, ...extra) {
  const pick = () => element.requestSubmit();
  const swap = () => go(href(view, { from: params.to, to: params.from, kind: params.kind, hops: params.hops }));
  const element = form(
    "row fields",
    (values) => go(href(view, values)),
    field("From", picker({ id: "from", label: "Any starting environment or tool", value: params.from, pick }), "wide"),
    h("button", { id: "swap", type: "button", click: swap }, "Swap"),
    field("To", picker({ id: "to", label: "Any target environment or tool", value: params.to, pick }), "wide"),
    field("Kind", select("kind", params.kind ?? "", kinds)),
    extra,
    h("button", { id: "find", class: "primary" }, "Find paths"),
  );
  for (const menu of element.querySelectorAll("select")) menu.addEventListener("change", pick);
  return box("card", element);
}

/** @param {Record<string, string>} params */
export async function paths(params) {
  /** @type {Api.Status} */
  const status = await get("status");
  const title = heading("Paths", "One row for each thing to fix, worst first. Each edge names the type that it carries.");
  if (!status.environments.length) return [title, noTools()];
  const hops = field(
    "Most hops",
    select(
      "hops",
      params.hops ?? "4",
      [1, 2, 3, 4, 6, 8, 12].map((n) => [`${n}`, `${n}`]),
    ),
  );
  const found = later("Searching", () => results(params));
  return [title, selectionForm("paths", params, hops), found];
}

/** @param {Record<string, string>} params */
async function results({ from, to, kind, hops }) {
  /** @type {(limit: number) => Promise<Api.Paths>} */
  const search = (limit) => get("paths", { from, to, kind, hops, limit });
  const found = await search(step);
  if (!found.paths.length) return [noPaths(found), channels(found)];
  const mapped = found.paths.slice(0, drawn);
  const fix = h("a", { href: href("what-if", { from, to, kind }) }, "Close these paths");
  const title = mapped.length < found.total ? `The top ${mapped.length} of ${count(found.total, "path")}` : count(found.total, "path");
  return [capNotice(found), card(title, fix, pathMap(mapped), legend()), card("Ranked", null, ranked(found, search)), channels(found)];
}

/** @param {Api.Paths} found The ways in and out that are not tools. */
function channels(found) {
  const reasons = found.channels.map(({ reason }) => h("p", {}, reason));
  return reasons.length > 0 && card("Apart from the tools", null, ...reasons);
}

/** @type {(found: Api.Paths, search: (limit: number) => Promise<Api.Paths>) => HTMLElement} */
function ranked(found, search) {
  const listed = found.paths.length;
  const more = async () => {
    const next = search(Math.min(most, 2 * listed)).then((longer) => ranked(longer, search));
    await next.catch(() => {});
    element.replaceWith(later("Searching", () => next));
  };
  const footer = box(
    "row spread",
    `${number(listed)} of ${number(found.total)} shown`,
    listed < Math.min(most, found.total) && h("button", { id: "more", click: more }, "Show more"),
  );
  const element = box("stack", pathList(found.paths), footer);
  return element;
}

/** @param {Api.Paths} found */
function capNotice({ truncated_by: caps = [] }) {
  if (caps.includes("max-work"))
    return notice("warning", "The search stopped at its work limit, so paths may be missing. Narrow From or To.");
  return (
    caps.includes("max-hops") &&
    notice(
      "warning",
      "The hop limit hides longer paths. ",
      h("a", { href: href("paths", { ...route().params, hops: 12 }) }, "Allow 12 hops"),
    )
  );
}

/** @param {Api.Paths} found Tells "none" from "none within the limits". */
export const noPaths = (found) =>
  capNotice(found) ||
  empty("No path", "The labels hold no such route, of any length. A wrong or missing label can hide one, so check the tools at both ends.");
