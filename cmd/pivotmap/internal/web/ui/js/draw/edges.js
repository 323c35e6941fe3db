// Routes and draws the edges of a diagram. Each label has a row to itself in the lane between two columns, and its edge runs through it.
import { h, svg } from "../dom.js";
import { spread } from "./layout.js";

/**
 * @typedef {{from: string, to: string, label: string, detail?: string, title?: string, line: string, tone?: string, groups?: unknown[]}} Edge
 * @typedef {{x: number, y: number}} Point
 * @typedef {{left: number, right: number, y: number}} Box
 * @typedef {{edge: Edge, left: Point, right: Point, start: Point, end: Point}} Span
 */

export const labelPitch = 38;
const half = 68;
const arrow = 8;

/** @type {(element: HTMLElement, at: Point) => void} */
export const put = (element, { x, y }) => void Object.assign(element.style, { left: `${x}px`, top: `${y}px` });

/** @type {(edge: Edge, from: Box, to: Box) => Span} An edge within one column loops out to its right. */
function span(edge, from, to) {
  const start = { x: to.left < from.left ? from.left : from.right, y: from.y };
  const end = { x: to.left > from.left ? to.left - arrow : to.right + arrow, y: to.y };
  return to.left < from.left ? { edge, start, end, left: end, right: start } : { edge, start, end, left: start, right: end };
}

/** @type {(spans: Span[], x: number, gap: number, height: number) => Point[]} Where the labels of the lane that starts at x go. */
function labelPlaces(spans, x, gap, height) {
  /** @param {"left" | "right"} side */
  const ownRows = (side) => new Set(spans.map((s) => s[side].y)).size === spans.length;
  if (ownRows("left") && !ownRows("right")) return spans.map(({ left }) => ({ x: x + half + arrow, y: left.y }));
  if (ownRows("right") && !ownRows("left")) return spans.map(({ right }) => ({ x: x + gap - half - arrow, y: right.y }));
  const wanted = spans.map(({ left, right }) => (left.y + right.y) / 2 / labelPitch - 0.5);
  return spread(wanted, height / labelPitch).map((row) => ({ x: x + gap / 2, y: (row + 0.5) * labelPitch }));
}

/** @type {(a: Point, b: Point) => string} */
const bend = (a, b) => `C${(a.x + b.x) / 2} ${a.y} ${(a.x + b.x) / 2} ${b.y} ${b.x} ${b.y}`;

/** @type {(span: Span, place: Point) => {line: Element, tag: HTMLElement, groups?: unknown[]}} */
function drawEdge({ edge, start, end }, place) {
  /** @param {Point} towards */
  const side = (towards) => ({ x: place.x + Math.sign(towards.x - place.x) * (half - arrow), y: place.y });
  const tone = edge.tone ?? edge.line;
  const tip = Math.sign(end.x - place.x) * arrow;
  const d = `M${start.x} ${start.y}${bend(start, side(start))}H${place.x}H${side(end).x}${bend(side(end), end)}`;
  const line = svg(
    "g",
    { "data-tone": tone },
    svg("path", { class: `wire ${edge.line}`, d }),
    svg("path", { class: "arrow", d: `M${end.x} ${end.y - 4.5}l${tip} 4.5l${-tip} 4.5z` }),
  );
  const words = [h("span", {}, edge.label), edge.detail && h("small", {}, edge.detail)];
  const tag = h("div", { class: "carried", "data-tone": tone, title: edge.title ?? edge.label }, words);
  put(tag, place);
  return { line, tag, groups: edge.groups };
}

/** @type {(edges: Edge[], boxOf: (key: string) => Box, gap: number, height: number) => ReturnType<typeof drawEdge>[]} */
export function drawEdges(edges, boxOf, gap, height) {
  const lanes = Map.groupBy(edges, ({ from, to }) => Math.min(boxOf(from).right, boxOf(to).right));
  return [...lanes].flatMap(([x, lane]) => {
    const spans = lane.map((edge) => span(edge, boxOf(edge.from), boxOf(edge.to)));
    spans.sort((a, b) => a.left.y + a.right.y - b.left.y - b.right.y);
    return labelPlaces(spans, x, gap, height).map((place, i) => drawEdge(spans[i], place));
  });
}
