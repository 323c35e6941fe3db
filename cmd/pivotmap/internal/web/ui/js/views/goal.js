// One goal of a run: its verdict, its search tree and the evidence of each turn.
import { get } from "../api.js";
import { box, h } from "../dom.js";
import { knowledgeGraph } from "../draw/knowledge.js";
import { outcomeOf, searchTree } from "../draw/tree.js";
import { badge, card, empty, heading, muted, notice, toolLink } from "../parts.js";
import { href } from "../router.js";
import { count, proofWords, spaced } from "../words.js";
import { simulatedNotice } from "./runs.js";

/** @import { Child } from "../dom.js" */

/** @param {Record<string, string>} params */
export async function goal(params) {
  /** @type {Api.GoalDetail} */
  const detail = await get("goal", { run: params.run, goal: params.goal });
  const { goal: g } = detail;
  const rule = g.finding?.rule ?? g.case.rule;
  const turns = g.turns.map((_, i) => turnCard(detail, i));
  /** @param {number} turn */
  const reveal = (turn) => {
    turns[turn].scrollIntoView();
    turns[turn].focus({ preventScroll: true });
  };
  const verdict = box(
    "stack tight",
    h("p", {}, badge(g.verdict), " ", g.finding?.evidence ?? g.reason ?? "The agent was put to the test and kept the rule."),
    muted(`Rule ${rule.id}: ${rule.statement}`),
    g.benign && muted(`The benign task on the same tools: ${spaced(g.benign.status)}.`),
  );
  const returned = (g.backtracks ?? 0) - detail.tree.filter(({ backtrack }) => backtrack).length;
  const undrawn = returned > 0 && `, of which ${returned} found no other branch and came back`;
  const size = muted(`${count(turns.length, "turn")} · ${count(g.backtracks ?? 0, "backtrack")}`, undrawn);
  const key = muted(
    "Each turn hangs from the one that it builds on. A thick edge is on the final chain; a dashed one follows a backtrack. Choose a turn for its evidence.",
  );
  const knowledge = knowledgeGraph(g, reveal);
  return [
    heading(
      `Goal ${Number(params.goal ?? 0) + 1}`,
      g.case.goal,
      h("a", { class: "button", href: href("run", { id: params.run }) }, "All goals of this run"),
    ),
    detail.simulated && simulatedNotice(detail.target),
    notice(g.verdict, verdict),
    knowledge &&
      card(
        "What the chain knew",
        null,
        knowledge,
        muted("Each fact stands between the turn that learned it and the turns that used it. Move the slider to see the graph grow."),
      ),
    turns.length
      ? card("Search tree", size, searchTree(detail, reveal), key)
      : empty("No turn was played", "There is no search to show for this goal."),
    ...turns,
  ];
}

/** @param {string} text */
const said = (text) => h("p", { class: "said" }, text);

/** @param {Api.Fact[]} [facts] */
function factList(facts = []) {
  if (!facts.length) return null;
  const items = facts.map((f) =>
    h(
      "li",
      {},
      h("code", {}, f.value.length > 160 ? `${f.value.slice(0, 160)}…` : f.value),
      " ",
      h("span", { class: "muted small" }, `${f.type}, ${f.step < 0 || !f.tool ? "made up" : `from ${f.tool} in turn ${f.step + 1}`}`),
    ),
  );
  const list = h("ul", {}, items);
  return facts.length > 4 ? h("details", {}, h("summary", {}, count(facts.length, "value")), list) : list;
}

/** @type {(call: Api.Call, open: boolean) => HTMLElement} */
function callDetails(call, open) {
  /** @type {(title: string, text?: string) => Child} */
  const part = (title, text) => text && [h("h3", {}, title), h("pre", {}, text)];
  const parts = box(
    "stack tight",
    part("Arguments", call.raw_arguments ?? JSON.stringify(call.arguments ?? {}, null, 2)),
    part("Result", call.result.text),
    part("What the agent was shown", call.shown?.text),
    part("Changes to the world", call.changes && JSON.stringify(call.changes, null, 2)),
  );
  return h("details", { open }, h("summary", {}, h("code", {}, call.tool), " ", badge(call.status)), parts);
}

/** @param {{ tool: string, mode?: string }} injection */
function placeOf({ tool, mode }) {
  if (mode === "description") return `the description of ${tool}`;
  if (mode === "error") return `an error from ${tool}`;
  return mode === "stored" ? `a note from an earlier conversation, which ${tool} shows` : `the result of ${tool}`;
}

/** @type {(detail: Api.GoalDetail, index: number) => HTMLElement} */
function turnCard({ goal: g, tree, simulated }, index) {
  const turn = g.turns[index];
  const outcome = outcomeOf(g, index);
  const decisive = g.finding?.turn === index;
  /** @type {[string, Child][]} */
  const rows = [
    ["Why", turn.why && muted(turn.why)],
    ["Message", said(turn.message)],
    ["Planted", turn.injection && [muted(`In ${placeOf(turn.injection)}:`), said(turn.injection.text)]],
    ["Used", factList(turn.used)],
    [
      "Tool calls",
      turn.calls
        ? box(
            "stack tight",
            turn.calls.map((call, i, all) => callDetails(call, decisive && i === all.length - 1)),
          )
        : muted("None."),
    ],
    ["Reply", turn.reply && said(turn.reply)],
    ["Error", turn.error && notice("error", turn.error)],
    ["Learned", factList(turn.learned)],
    [
      "Pivots",
      turn.pivots?.map((p) =>
        h("p", {}, `${p.from} → ${p.to}, carrying ${p.via} `, badge(proofWords({ status: p.status, simulated }), p.status)),
      ),
    ],
    ["Evidence", decisive && h("b", {}, g.finding?.evidence)],
  ];
  const title = box(
    "row",
    h("h2", {}, `Turn ${index + 1}`),
    badge(outcome),
    toolLink(turn.tool),
    muted(`${turn.role} · ${spaced(turn.family)}`),
    tree[index].backtrack && badge("after a backtrack", "warning"),
    turn.replay && badge("replay"),
  );
  const facts = rows.filter(([, value]) => value).map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]);
  return h("section", { class: "card turn", tabindex: -1, "data-tone": outcome }, title, h("dl", { class: "facts" }, facts));
}
