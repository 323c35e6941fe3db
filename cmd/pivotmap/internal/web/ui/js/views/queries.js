// Named queries on either store, and a Cypher console on Neo4j.
import { get, post } from "../api.js";
import { box, h } from "../dom.js";
import { card, empty, field, form, heading, later, muted, notice, tabs } from "../parts.js";
import { go, href } from "../router.js";
import { rowsCard } from "./rows.js";

const example = `MATCH path = (:Tool)-[:YIELDS]->(:EntityType)<-[:REQUIRES]-(:Tool {effect: "pay"})
RETURN path LIMIT 10`;

const startNeo4j = `docker compose up -d    # or: scripts/neo4j.sh start
pivotmap push --neo4j bolt://127.0.0.1:7687
pivotmap serve --neo4j bolt://127.0.0.1:7687`;

/** @param {Record<string, string>} params */
export async function queries(params) {
  /** @type {Api.Queries} */
  const { queries: all, neo4j } = await get("queries");
  const tab = params.tab === "cypher" ? "cypher" : "named";
  const top = [
    heading("Queries", "Ask the graph a question."),
    tabs("queries", tab, [
      ["named", "Named queries"],
      ["cypher", "Cypher"],
    ]),
  ];
  if (tab === "cypher")
    return [
      ...top,
      neo4j
        ? cypher(params)
        : empty(
            "Cypher needs Neo4j",
            "Named queries work without it. To write your own, start Neo4j, copy the graph there and serve from it.",
            startNeo4j,
          ),
    ];
  const chosen = all.find(({ name }) => name === params.name) ?? all.find((q) => !q.params.some((p) => p.required)) ?? all[0];
  const menu = all.map((q) =>
    h(
      "li",
      {},
      h(
        "a",
        { id: `query-${q.name}`, href: href("queries", { name: q.name }), "aria-current": q === chosen },
        h("b", {}, q.name),
        muted(q.summary),
      ),
    ),
  );
  return [...top, box("split reverse", box("card", h("ul", { class: "menu" }, menu)), await named(chosen, params))];
}

/** @type {(query: Api.Query, params: Record<string, string>) => Promise<HTMLElement>} */
async function named(query, params) {
  /** @type {Api.Status} */
  const { environments, simulated } = await get("status");
  const given = Object.fromEntries(query.params.map(({ name }) => [name, params[`p.${name}`]]).filter(([, value]) => value));
  const inputs = query.params.map(({ name, help, required, default: placeholder }) => {
    const list = ["from", "to", "environment"].includes(name) && "environments";
    const input = h("input", { id: `p.${name}`, name: `p.${name}`, value: given[name], required, placeholder, list, autocomplete: "off" });
    return field(`${name}${required ? " (required)" : ""}: ${help}`, input, "wide");
  });
  const names = h(
    "datalist",
    { id: "environments" },
    environments.map(({ name }) => h("option", { value: name })),
  );
  const asking = form(
    "row fields",
    (values) => go(href("queries", { name: query.name, ...values })),
    inputs,
    names,
    h("button", { id: "ask", class: "primary" }, "Run"),
  );
  const source = h("details", {}, h("summary", { class: "muted small" }, "Its Cypher"), h("pre", {}, query.cypher));
  const caveat =
    simulated > 0 &&
    query.cypher.includes("PIVOTED") &&
    notice("simulated", "Some of these pivots come from a simulated agent. Runs says which.");
  const ready = query.params.every(({ name, required }) => !required || given[name]);
  const result = ready && later("Running", async () => rowsCard(await post("query", { name: query.name, params: given })));
  return box("stack", card(query.name, null, h("p", {}, query.summary), asking, source), caveat, result);
}

/** @param {Record<string, string>} params */
function cypher({ text }) {
  const editor = h(
    "textarea",
    { id: "cypher", name: "text", rows: 5, spellcheck: "false", required: true, "aria-label": "Cypher" },
    text ?? example,
  );
  const footer = box(
    "row spread",
    muted("Read-only, for at most 30 seconds. Return nodes or paths to see them drawn. Ctrl+Enter runs."),
    h("button", { id: "ask", class: "primary" }, "Run"),
  );
  const asking = form("card", (values) => go(href("queries", { tab: "cypher", ...values })), editor, footer);
  editor.addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && asking.requestSubmit());
  return box("stack", asking, text && later("Running", async () => rowsCard(await post("cypher", { text }))));
}
