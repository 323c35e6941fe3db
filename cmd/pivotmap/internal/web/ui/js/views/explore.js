// The list of environments, and the neighbourhood of one environment or tool.
import { get } from "../api.js";
import { box, h } from "../dom.js";
import { neighbourhood } from "../draw/neighbourhood.js";
import { badge, card, filterBox, heading, muted, noTools, pageOf, pager, table, toolLink } from "../parts.js";
import { href } from "../router.js";
import { count, splitId } from "../words.js";

const pageSize = 25;

/** @param {Record<string, string>} params */
export async function explore({ name, q = "" }) {
  if (!name) return environments(q);
  /** @type {Api.Neighbourhood} */
  const around = await get("neighbourhood", { name });
  const drawing = card("Neighbourhood", null, neighbourhood(around));
  if (around.centre.effect) {
    const [environment] = splitId(name);
    const about = [
      "A tool of ",
      h("a", { href: href("explore", { name: environment }) }, environment),
      ". ",
      toolLink(name, "See its labels"),
      ".",
    ];
    return [heading(name, about, pathButtons(name)), drawing];
  }
  /** @type {Api.Environment} */
  const environment = await get("environment", { name });
  return [heading(name, environment.description || "An environment.", pathButtons(name)), drawing, tools(environment, q)];
}

/** @param {string} name */
export const pathButtons = (name) => [
  h("a", { class: "button", href: href("paths", { from: name }) }, "Paths from here"),
  h("a", { class: "button", href: href("paths", { to: name }) }, "Paths to here"),
];

/** @type {<T extends {name: string}>(items: T[], text: string) => T[]} */
const matching = (items, text) => items.filter(({ name }) => name.toLowerCase().includes(text.toLowerCase()));

/** @param {string} filter */
async function environments(filter) {
  /** @type {Api.Status} */
  const status = await get("status");
  const title = heading(
    "Explore",
    "Choose an environment to see what feeds it and what it feeds. Those with the most harmful tools come first.",
  );
  if (!status.environments.length) return [title, noTools()];
  const page = pageOf(
    matching(status.environments, filter).sort((a, b) => b.harmful - a.harmful),
    pageSize,
  );
  const rows = page.items.map((row) => [
    h("a", { href: href("explore", { name: row.name }) }, row.name),
    row.tools,
    row.harmful,
    row.untrusted,
    row.sensitive,
  ]);
  const list = rows.length
    ? table(["Environment", "Tools", "Can harm", "Return untrusted text", "Return private data"], rows)
    : muted("No name matches.");
  return [title, card(count(page.total, "environment"), filterBox("Environment name"), list, pager(page))];
}

/** @type {(environment: Api.Environment, filter: string) => HTMLElement} */
function tools(environment, filter) {
  const page = pageOf(matching(environment.tools, filter), pageSize);
  /** @param {{type: string}[]} labels */
  const types = (labels) => muted([...new Set(labels.map(({ type }) => type))].join(", "));
  const rows = page.items.map((tool) => [
    toolLink(`${environment.name}/${tool.name}`, tool.name),
    box("row", badge(tool.effect), tool.untrusted && badge("untrusted"), tool.sensitive && badge("sensitive")),
    types(tool.requires),
    types(tool.yields),
  ]);
  const list = rows.length ? table(["Tool", "Labels", "Requires", "Yields"], rows) : muted("No name matches.");
  return card(count(page.total, "tool"), filterBox("Tool name"), list, pager(page));
}
