// The first page: how much there is, the worst paths, and the best fixes.
import { get } from "../api.js";
import { box, h } from "../dom.js";
import { legend } from "../draw/marks.js";
import { pathList } from "../draw/routes.js";
import { breakable, card, heading, later, muted, noTools, notice, tile } from "../parts.js";
import { href } from "../router.js";
import { aloneWords, controlWords, count, cutWords, number } from "../words.js";
import { noPaths } from "./paths.js";
import { keyOf } from "./whatif.js";

export async function overview() {
  /** @type {Api.Status} */
  const status = await get("status");
  const title = heading("Overview", "Where a value read in one tool unlocks harm in another, and what closes those routes.");
  if (!status.environments.length) return [title, noTools()];
  /** @type {Api.Paths} */
  const found = await get("paths", { limit: 8 });
  const top = found.paths.length
    ? card("Top paths", h("a", { href: href("paths") }, "Map and search all paths"), legend(), pathList(found.paths))
    : noPaths(found);
  return [
    title,
    ...status.warnings.map((text) => notice("warning", text)),
    tiles(status, found),
    box("split", top, card("Top fixes", null, later("Finding fixes", fixes))),
  ];
}

/** @type {(status: Api.Status, found: Api.Paths) => HTMLElement} */
function tiles({ environments, confirmed, simulated }, found) {
  /** @param {"tools" | "harmful" | "untrusted" | "sensitive"} key */
  const sum = (key) => environments.reduce((total, row) => total + row[key], 0);
  const proof = simulated ? `${simulated === confirmed ? "all" : number(simulated)} by a simulated agent` : "seen in runs";
  return box(
    "tiles",
    tile({ label: "Environments", value: environments.length, about: `with ${count(sum("tools"), "tool")}`, link: href("explore") }),
    tile({
      label: "Tools that can harm",
      value: sum("harmful"),
      about: `and ${number(sum("untrusted"))} that return untrusted text`,
      link: href("explore"),
    }),
    tile({ label: "Ranked paths", value: found.total, about: "one for each thing to fix", link: href("paths") }),
    tile({ label: "Confirmed pivots", value: confirmed, about: proof, link: href("runs"), tone: confirmed ? "confirmed" : undefined }),
  );
}

async function fixes() {
  /** @type {Api.Fixes} */
  const found = await get("fixes");
  if (!found.total) return muted("There is no path to close.");
  /** @type {(choice: Api.Choice, effect: string) => HTMLElement} */
  const item = (choice, effect) =>
    h(
      "li",
      {},
      h("a", { href: href("what-if", { flip: JSON.stringify([keyOf(choice)]) }) }, breakable(controlWords(choice))),
      muted(effect),
    );
  const singles = found.ranking.slice(0, 4).map((choice) => item(choice, aloneWords(choice)));
  const largest = found.controls.toSorted((a, b) => b.paths_closed - a.paths_closed).slice(0, 4);
  const members = largest.map((choice) => item(choice, `Without it, ${count(choice.paths_closed, "path")} would reopen`));
  return [
    notice(found.feasible ? "closed" : "warning", cutWords(found), " ", h("a", { href: href("what-if", { base: "cut" }) }, "Try this set")),
    members.length > 0 && box("stack tight", h("h3", {}, "What matters most in that set"), h("ol", { class: "list" }, members)),
    singles.length > 0 && box("stack tight", h("h3", {}, "If you make only one change"), h("ol", { class: "list" }, singles)),
    muted(
      `Fixes count one path for each type that reaches each harmful tool, ${number(found.total)} in all, and close it only when no source is left.`,
    ),
  ];
}
