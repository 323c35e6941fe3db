// The first page: how much there is, the worst paths, and the best fixes.
import { get } from "../api.js";
import { box, h } from "../dom.js";
import { legend } from "../draw/marks.js";
import { pathList } from "../draw/routes.js";
import { bar, card, heading, later, muted, noTools, notice, tile } from "../parts.js";
import { href } from "../router.js";
import { controlWords, count, cutWords, number } from "../words.js";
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
    tile({ label: "Ranked paths", value: found.total, about: "with near-duplicates folded", link: href("paths") }),
    tile({ label: "Confirmed pivots", value: confirmed, about: proof, link: href("runs"), tone: confirmed ? "confirmed" : undefined }),
  );
}

async function fixes() {
  /** @type {Api.Fixes} */
  const found = await get("fixes");
  if (!found.total) return muted("There is no path to close.");
  const items = found.ranking.slice(0, 7).map((choice) => {
    const stops = choice.confirmed_closed ? `, and stops ${count(choice.confirmed_closed, "confirmed pivot")}` : "";
    const link = h("a", { href: href("what-if", { flip: JSON.stringify([keyOf(choice)]) }) }, controlWords(choice));
    return h(
      "li",
      { class: "stack tight" },
      link,
      bar(found.total, [["closed", choice.paths_closed]]),
      muted(`Closes ${number(choice.paths_closed)} alone${stops}`),
    );
  });
  return [
    muted(`Fixes count one path for each type that reaches each harmful tool: ${number(found.total)} in all.`),
    h("ol", { class: "list" }, items),
    notice(found.feasible ? "closed" : "warning", cutWords(found), " ", h("a", { href: href("what-if", { base: "cut" }) }, "Try this set")),
  ];
}
