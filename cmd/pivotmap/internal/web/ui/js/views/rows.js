// Shows a query's result as a table and, when it holds nodes, as a drawing.
import { diagram } from "../draw/diagram.js";
import { layer } from "../draw/layout.js";
import { node, toolNode } from "../draw/marks.js";
import { card, muted, notice, table } from "../parts.js";
import { count } from "../words.js";

const mostNodes = 40;
const mostEdges = 80;

/** @type {(value: unknown) => value is Record<string, unknown>} */
const isObject = (value) => typeof value === "object" && value !== null;
/** @type {(value: unknown) => value is Api.GraphNode} */
const isNode = (value) => isObject(value) && Array.isArray(value.labels) && isObject(value.properties);
/** @type {(value: unknown) => value is Api.Relationship} */
const isRelationship = (value) => isObject(value) && isNode(value.start) && isNode(value.end) && isObject(value.properties);

/** @param {Api.GraphNode} n */
const nameOf = (n) => String(n.properties.id ?? n.properties.name ?? JSON.stringify(n.properties));
/** @param {Api.GraphNode} n */
const keyOf = (n) => `(:${n.labels.join(":")} ${nameOf(n)})`;

/** @type {(value: unknown) => string} */
function cellText(value) {
  if (isNode(value)) return keyOf(value);
  if (isRelationship(value)) return `${keyOf(value.start)} –${value.type}→ ${keyOf(value.end)}`;
  if (Array.isArray(value)) return value.map(cellText).join(", ");
  if (isObject(value) && Array.isArray(value.nodes)) return value.nodes.map(cellText).join(" – ");
  return isObject(value) ? JSON.stringify(value) : String(value);
}

/** @type {(value: unknown) => (Api.GraphNode | Api.Relationship)[]} */
function elements(value) {
  if (isNode(value)) return [value];
  if (isRelationship(value)) return [value.start, value.end, value];
  return isObject(value) ? Object.values(value).flatMap(elements) : [];
}

/** @param {Api.GraphNode} n */
function draw(n) {
  const [label = "node"] = n.labels;
  if (label === "Tool" && n.properties.effect) return toolNode(nameOf(n), String(n.properties.effect));
  return node(nameOf(n), label, label === "Environment" ? "environment" : label);
}

/** @param {Api.Relationship} r A value flows from a type into the tool that requires it, so that tool is placed after it. */
const flow = (r) => (r.type === "REQUIRES" ? { from: keyOf(r.end), to: keyOf(r.start) } : { from: keyOf(r.start), to: keyOf(r.end) });

/** @param {unknown[][]} rows */
function graphCard(rows) {
  const found = elements(rows);
  const all = new Map(found.filter(isNode).map((n) => [keyOf(n), n]));
  if (!all.size) return null;
  const kept = new Map([...all].slice(0, mostNodes));
  const distinct = [...new Map(found.filter(isRelationship).map((r) => [cellText(r), r])).values()];
  const joined = distinct.filter((r) => kept.has(keyOf(r.start)) && kept.has(keyOf(r.end))).slice(0, mostEdges);
  const columns = layer([...kept.keys()], joined.map(flow));
  const edges = joined.map((r) => ({ from: keyOf(r.start), to: keyOf(r.end), label: r.type, line: "plain", groups: [r] }));
  const nodes = [...kept].map(([key, n]) => ({
    key,
    column: columns.get(key) ?? 0,
    element: draw(n),
    groups: [key, ...joined.filter((r) => keyOf(r.start) === key || keyOf(r.end) === key)],
  }));
  const share = `${kept.size} of ${count(all.size, "node")} and ${joined.length} of ${count(distinct.length, "relationship")} drawn`;
  return card("Graph", muted(share), diagram("Nodes in the result", nodes, edges));
}

/** @param {Api.Rows} result */
export function rowsCard({ columns, rows, truncated }) {
  const body = rows.length
    ? table(
        columns,
        rows.map((row) => row.map(cellText)),
      )
    : muted("The query ran and matched nothing.");
  return [
    graphCard(rows),
    card(
      count(rows.length, "row"),
      null,
      truncated && notice("warning", "More rows were left out. Narrow the query, or use pivotmap query."),
      body,
    ),
  ];
}
