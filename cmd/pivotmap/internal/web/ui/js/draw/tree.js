// Draws a goal's search tree, with its backtracks.
import { spaced, splitId } from "../words.js";
import { diagram } from "./diagram.js";
import { node } from "./marks.js";

/** @type {(goal: Api.Goal, turn: number) => string} How a turn ended: the verdict, if it decided the goal. */
export const outcomeOf = (goal, turn) => (goal.finding?.turn === turn ? goal.verdict : goal.turns[turn].step || "unfinished");

/** @type {(detail: Api.GoalDetail, reveal: (turn: number) => void) => HTMLElement} */
export function searchTree({ goal, tree }, reveal) {
  /** @type {import("./diagram.js").Vertex[]} */
  const nodes = [];
  let rows = 0;
  /** @type {(turn: number, column: number) => void} A turn shares its row with its first child. */
  const place = (turn, column) => {
    nodes.push({
      key: `${turn}`,
      column,
      row: rows,
      element: turn < 0 ? node("Start", "nothing known", "") : turnNode(goal, turn, reveal),
    });
    const children = [...tree.keys()].filter((i) => tree[i].parent === turn);
    for (const child of children) place(child, column + 1);
    if (!children.length) rows++;
  };
  place(-1, 0);
  const edges = tree.map(({ parent, backtrack }, turn) => {
    const line = goal.chain?.includes(turn) ? "chosen" : "plain";
    const detail = backtrack ? `backtrack after turn ${turn}` : undefined;
    return {
      from: `${parent}`,
      to: `${turn}`,
      label: spaced(goal.turns[turn].family),
      detail,
      line: backtrack ? "backtrack" : line,
      tone: backtrack ? "warning" : line === "chosen" ? "user" : "",
    };
  });
  return diagram("Search tree", nodes, edges);
}

/** @type {(goal: Api.Goal, turn: number, reveal: (turn: number) => void) => HTMLElement} */
function turnNode(goal, turn, reveal) {
  const outcome = outcomeOf(goal, turn);
  /** @param {Event} event */
  const click = (event) => {
    event.preventDefault();
    reveal(turn);
  };
  return node(splitId(goal.turns[turn].tool)[1], `Turn ${turn + 1} · ${spaced(outcome)}`, outcome, { href: location.hash, click });
}
