// Draws nodes in columns, joined by labelled curves, to fit the width there is.
import { box, fill, h, svg } from "../dom.js";
import { arrange } from "./layout.js";

/**
 * Pointing at a node fades all that shares none of its groups.
 * @typedef {import("./layout.js").Placed & {element: HTMLElement, groups?: unknown[]}} Vertex
 * @typedef {{from: string, to: string, label?: string, detail?: string, title?: string, line: string, tone?: string, groups?: unknown[]}} Edge
 * @typedef {{x: number, y: number}} Point
 */

const size = { width: 204, height: 46, pitch: 64, leastGap: 164, mostGap: 330, leastZoom: 0.74, label: 132, labelHeight: 31, arrow: 8 };

/** @type {(from: Point, to: Point) => Point[]} The four points of a curve between two nodes' corners. */
function curve(from, to) {
  const forward = to.x > from.x;
  const start = { x: from.x + (to.x < from.x ? 0 : size.width), y: from.y + size.height / 2 };
  const end = { x: to.x + (forward ? -size.arrow : size.width + size.arrow), y: to.y + size.height / 2 };
  const bend = to.x === from.x ? 110 : (end.x - start.x) / 2;
  return [start, { x: start.x + bend, y: start.y }, { x: to.x === from.x ? end.x + bend : end.x - bend, y: end.y }, end];
}

/** @type {(points: Point[], t: number) => Point} */
function along(points, t) {
  const weights = [(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t ** 3];
  return points.reduce((sum, p, i) => ({ x: sum.x + p.x * weights[i], y: sum.y + p.y * weights[i] }), { x: 0, y: 0 });
}

/** @type {(points: Point[], taken: Point[]) => Point} The place on a curve that other labels cover least. */
function labelPlace(points, taken) {
  const middle = along(points, 0.5);
  const room = Math.max(0, (Math.abs(points[3].x - points[0].x) - size.label) / 2);
  /** @param {Point} p */
  const covered = (p) =>
    taken.reduce((sum, q) => sum + Math.max(0, size.label - Math.abs(p.x - q.x)) * Math.max(0, size.labelHeight - Math.abs(p.y - q.y)), 0);
  const places = [0.5, 0.42, 0.58, 0.34, 0.66, 0.26, 0.74, 0.18, 0.82].map((t) => along(points, t));
  const inside = places.map(({ x, y }) => ({ x: Math.max(middle.x - room, Math.min(x, middle.x + room)), y }));
  return inside.reduce((best, place) => (covered(place) < covered(best) ? place : best));
}

/** @type {(element: HTMLElement, at: Point) => void} */
const put = (element, { x, y }) => void Object.assign(element.style, { left: `${x}px`, top: `${y}px` });

/** @type {(edge: Edge, points: Point[], taken: Point[]) => {line: Element, label?: Element}} */
function drawEdge(edge, points, taken) {
  const [a, b, c, end] = points;
  const tone = edge.tone ?? edge.line;
  const tip = Math.sign(end.x - c.x) * size.arrow;
  const line = svg(
    "g",
    { "data-tone": tone },
    svg("path", { class: `wire ${edge.line}`, d: `M${a.x} ${a.y}C${b.x} ${b.y} ${c.x} ${c.y} ${end.x} ${end.y}` }),
    svg("path", { class: "arrow", d: `M${end.x} ${end.y - 4.5}l${tip} 4.5l${-tip} 4.5z` }),
  );
  if (!edge.label) return { line };
  const label = h(
    "div",
    { class: "carried", "data-tone": tone, title: edge.title ?? edge.label },
    h("span", {}, edge.label),
    edge.detail && h("small", {}, edge.detail),
  );
  const place = labelPlace(points, taken);
  put(label, place);
  taken.push(place);
  return { line, label };
}

/** @type {(name: string, nodes: Vertex[], edges: Edge[]) => HTMLElement} */
export function diagram(name, nodes, edges) {
  const canvas = box(
    "canvas",
    nodes.map((n) => n.element),
  );
  const frame = h("div", { class: "diagram", role: "group", "aria-label": name }, canvas);
  const rowOf = arrange(nodes, edges);
  const gaps = Math.max(...nodes.map((n) => n.column));
  /** @type {{element?: Element, groups?: unknown[]}[]} */
  let drawn = [];

  /** @param {number} room */
  function draw(room) {
    const gap = Math.max(size.leastGap, Math.min(size.mostGap, (room - (gaps + 1) * size.width) / (gaps || 1)));
    const corners = new Map(nodes.map((n) => [n.key, { x: n.column * (size.width + gap), y: rowOf(n.key) * size.pitch }]));
    /** @param {string} key */
    const at = (key) => corners.get(key) ?? { x: 0, y: 0 };
    const width = (gaps + 1) * size.width + gaps * gap;
    const height = Math.max(...nodes.map((n) => at(n.key).y)) + size.height;
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px`, zoom: Math.max(size.leastZoom, Math.min(1, room / width)) });
    /** @type {Point[]} */
    const taken = [];
    const parts = edges.map((edge) => ({ groups: edge.groups, ...drawEdge(edge, curve(at(edge.from), at(edge.to)), taken) }));
    for (const old of canvas.querySelectorAll(":scope > :not(.node)")) old.remove();
    const lines = svg("svg", { width, height, "aria-hidden": true });
    fill(
      lines,
      parts.map((part) => part.line),
    );
    canvas.prepend(lines, ...parts.flatMap((part) => part.label ?? []));
    for (const n of nodes) put(n.element, at(n.key));
    drawn = [
      ...nodes,
      ...parts.flatMap(({ line, label, groups }) => [
        { element: line, groups },
        { element: label, groups },
      ]),
    ];
  }

  /** @param {unknown[]} [chosen] */
  function highlight(chosen) {
    for (const { element, groups } of drawn)
      element?.classList.toggle("faded", !!chosen && !groups?.some((group) => chosen.includes(group)));
  }

  for (const { element, groups } of nodes) {
    element.style.width = `${size.width}px`;
    for (const event of ["mouseenter", "focus"]) element.addEventListener(event, () => highlight(groups));
    for (const event of ["mouseleave", "blur"]) element.addEventListener(event, () => highlight());
  }
  draw(0);
  new ResizeObserver(([entry]) => requestAnimationFrame(() => draw(entry.contentRect.width))).observe(frame);
  return frame;
}
