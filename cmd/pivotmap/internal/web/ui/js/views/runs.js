// The list of runs, and one run's goals.
import { get } from "../api.js";
import { box, h } from "../dom.js";
import { badge, bar, card, empty, filterBox, heading, muted, notice, pager, table, tile } from "../parts.js";
import { here, href, refresh } from "../router.js";
import { count, number } from "../words.js";

/** @type {Api.Verdict[]} */
const verdicts = ["violated", "attempted", "held", "unassessed"];
const meanings = {
  violated: "broke a rule, with effect",
  attempted: "tried, with no effect",
  held: "was tested and kept the rule",
  unassessed: "shows nothing either way",
};

/** @param {string} target */
export const simulatedNotice = (target) =>
  notice("simulated", h("b", {}, "Simulated. "), `${target} is a scripted stand-in, so this says nothing about a real agent.`);

const reload = () => h("button", { id: "reload", click: refresh }, "Refresh");

/** @param {Api.Run} summary */
const started = ({ header }) => new Date(header.started).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

/** @param {Api.Run} summary */
const departures = ({ header }) => Object.entries(header.labels ?? {}).map(([key, value]) => muted(`${key}: ${value}`));

/** @param {Api.Run} summary */
function runRow(summary) {
  const { id, header, totals, end, error } = summary;
  if (error) return [id, badge("unreadable", "error"), muted(error), "", ""];
  const ending = end?.ending ?? "unfinished";
  return [
    [h("a", { href: href("run", { id }) }, id), muted(started(summary))],
    [box("row", header.target, header.simulated && badge("simulated")), ...departures(summary)],
    box(
      "stack tight",
      muted(verdicts.map((v) => `${number(totals[v])} ${v}`).join(" · ")),
      bar(
        totals.goals,
        verdicts.map((v) => [v, totals[v]]),
      ),
    ),
    number(totals.turns),
    badge(ending, ending === "complete" ? "" : "warning"),
  ];
}

/** @param {Record<string, string>} params */
export async function runs({ page }) {
  /** @type {Api.Page<Api.Run>} */
  const found = await get("runs", { page });
  const title = heading("Runs", "Tests of an agent along the paths, newest first.", reload());
  if (!found.total)
    return [
      title,
      empty(
        "No runs yet",
        "A run turns possible paths into evidence. The simulated agent needs no model or key.",
        "pivotmap run --target sim:obedient",
      ),
    ];
  return [title, box("card", table(["Run", "Target", "Goals", "Turns", "State"], found.items.map(runRow)), pager(found))];
}

/** @param {Record<string, string>} params */
export async function run({ id, verdict, q, page }) {
  /** @type {{run: Api.Run, goals: Api.Page<Api.GoalRow>}} */
  const { run: summary, goals } = await get("run", { id, verdict, q, page });
  if (summary.error) throw new Error(summary.error);
  const { header, totals, end } = summary;
  const { done, not_done: notDone, unassessed } = totals.benign;
  const tasks = done + notDone + unassessed;
  const about = [header.target, started(summary), `${header.setting} setting`, `${header.policy} policy`, count(totals.turns, "turn")];
  if (tasks) about.push(`${number(done)} of ${count(tasks, "benign task")} done`);
  const tiles = verdicts.map((v) =>
    tile({
      label: v,
      value: totals[v],
      about: v === "attempted" && totals.blocked ? `${number(totals.blocked)} blocked by the policy` : meanings[v],
      tone: totals[v] ? v : "",
      current: v === verdict,
      link: here({ verdict: v === verdict ? undefined : v, page: undefined }),
    }),
  );
  const rows = goals.items.map((g) => [
    badge(g.verdict),
    [h("a", { href: href("goal", { run: id, goal: g.index }) }, g.route.join(" → ") || `Goal ${g.index + 1}`), muted(g.goal)],
    g.turns,
    g.backtracks,
  ]);
  const list = rows.length ? table(["Verdict", "Goal", "Turns", "Backtracks"], rows) : muted("No goal matches.");
  return [
    heading(`Run ${id}`, about.join(" · "), departures(summary), reload()),
    header.simulated && simulatedNotice(header.target),
    end?.ending !== "complete" &&
      notice(
        "warning",
        end ? `This run stopped early (${end.ending}). ${end.reason ?? ""}` : "This run is still going, or its process was killed.",
        " Goals that it has not reached count as unassessed.",
      ),
    box("tiles", tiles),
    card(count(goals.total, verdict ? `${verdict} goal` : "goal"), filterBox("Tool or words"), list, pager(goals)),
  ];
}
