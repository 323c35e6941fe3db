// Tick controls and watch paths close. The address holds a base set and the controls flipped from it.
import { get, post } from "../api.js";
import { box, fill, h } from "../dom.js";
import { chain, pathItem } from "../draw/routes.js";
import { bar, breakable, card, empty, failure, heading, later, muted, noTools, notice } from "../parts.js";
import { picker } from "../picker.js";
import { note } from "../router.js";
import { aloneWords, controlWords, count, cutWords, number } from "../words.js";
import { selectionForm } from "./paths.js";

const listed = 60;

/** @param {Api.Control} control */
export const keyOf = ({ kind, tool, type, from, to, when }) => JSON.stringify({ kind, tool, type, from, to, when });

/** @param {Record<string, string>} params */
export async function whatIf(params) {
  /** @type {Api.Status} */
  const status = await get("status");
  const title = heading("What if", "Tick controls and watch paths close. Nothing changes until you enforce the policy.");
  if (!status.environments.length) return [title, noTools()];
  const selection = { from: params.from, to: params.to, kind: params.kind };
  const load = async () => {
    /** @type {Api.Fixes} */
    const fixes = await get("fixes", selection);
    return fixes.total ? bench(fixes, selection, params) : empty("Nothing to close", "The labels hold no such path.");
  };
  return [title, selectionForm("what-if", params), later("Finding fixes", load)];
}

/** @param {string} [text] */
function flipped(text = "[]") {
  try {
    return new Set(/** @type {string[]} */ (JSON.parse(text)).map((key) => keyOf(JSON.parse(key))));
  } catch {
    throw new Error("The list of controls in this address is damaged. Choose What if again to start afresh.");
  }
}

/** @type {(fixes: Api.Fixes, selection: Record<string, string>, params: Record<string, string>) => HTMLElement} */
function bench(fixes, selection, params) {
  const cheapest = new Set(fixes.controls.map(keyOf));
  const flips = flipped(params.flip);
  const offered = new Set([...flips, ...fixes.ranking.map(keyOf), ...cheapest]);
  let base = params.base;
  let asked = 0;
  const list = h("ul", { class: "list controls" });
  const outcome = h("div", { class: "stack" });
  const filter = h("input", {
    id: "control-filter",
    type: "search",
    placeholder: "Filter controls",
    "aria-label": "Filter controls",
    input: () => drawList(),
  });
  /** @param {string} key */
  const ticked = (key) => (base === "cut" && cheapest.has(key)) !== flips.has(key);

  async function evaluate() {
    const turn = ++asked;
    outcome.ariaBusy = "true";
    const controls = [...offered].filter(ticked).map((key) => JSON.parse(key));
    const content = await post("what-if", { controls }, { ...selection, limit: 15 }).then(
      (result) => report(result, approve),
      (error) => failure(error, evaluate),
    );
    if (turn !== asked) return;
    fill(outcome, content);
    outcome.ariaBusy = null;
  }

  function changed() {
    note({ base, flip: flips.size ? JSON.stringify([...flips]) : undefined });
    evaluate();
  }

  /** @param {string} key */
  function flip(key) {
    if (!flips.delete(key)) flips.add(key);
    changed();
  }

  /** @param {string} tool */
  function approve(tool) {
    const key = keyOf({ kind: "approve", tool });
    const others = [...offered];
    offered.clear();
    for (const each of [key, ...others]) offered.add(each);
    if (!ticked(key)) flip(key);
    drawList();
  }

  /** @param {string} next */
  function startFrom(next) {
    base = next;
    flips.clear();
    changed();
    drawList();
  }

  function drawList() {
    const keys = [...offered].filter((key) => controlWords(JSON.parse(key)).toLowerCase().includes(filter.value.toLowerCase()));
    const items = keys
      .slice(0, listed)
      .map((key) => controlItem(key, fixes, h("input", { type: "checkbox", checked: ticked(key), change: () => flip(key) })));
    fill(
      list,
      items,
      keys.length > listed && h("li", {}, muted(`${number(keys.length - listed)} more; filter to find them.`)),
      !keys.length && h("li", {}, muted("No control matches.")),
    );
  }

  const add = picker({ id: "approve", label: "Require approval for another tool", toolsOnly: true, pick: ({ id }) => approve(id) });
  const sets = box(
    "row",
    h("button", { id: "cheapest", click: () => startFrom("cut") }, "Tick the cheapest set"),
    h("button", { id: "clear", click: () => startFrom("") }, "Clear"),
  );
  drawList();
  evaluate();
  return box("split reverse", card("Controls", sets, muted(cutWords(fixes)), add, filter, list), outcome);
}

/** @type {(key: string, fixes: Api.Fixes, checkbox: HTMLElement) => HTMLElement} */
function controlItem(key, fixes, checkbox) {
  const alone = fixes.ranking.find((choice) => keyOf(choice) === key);
  const member = fixes.controls.find((choice) => keyOf(choice) === key);
  const known = alone ?? member;
  const facts = [alone && aloneWords(alone), known && strengthWords(known), member && "In the cheapest set"];
  return h(
    "li",
    {},
    h(
      "label",
      { class: "control" },
      checkbox,
      h("span", {}, breakable(controlWords(JSON.parse(key))), muted(facts.filter(Boolean).join(" · "))),
    ),
  );
}

/** @param {Api.Choice} choice */
function strengthWords({ strength, interrupts }) {
  return `${strength === "guarantee" ? "Guarantee" : "Heuristic"} · Interrupts ${count(interrupts, "benign task")}`;
}

/** @param {object} policy */
function download(policy) {
  const address = URL.createObjectURL(new Blob([`${JSON.stringify(policy, null, 2)}\n`], { type: "application/json" }));
  h("a", { href: address, download: "policy.json" }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

/** @type {(result: Api.WhatIf, approve: (tool: string) => void) => HTMLElement[]} */
function report({ total, remaining, open, paths, closed_by: closedBy, policy }, approve) {
  const { controls } = policy;
  const figure = h("p", { id: "remaining", class: "figure", role: "status" }, `${number(remaining)} of ${count(total, "path")} open`);
  const save = h(
    "button",
    { id: "download", class: "primary", disabled: !controls.length, click: () => download(policy) },
    "Download policy",
  );
  const end = open.at(-1);
  const summary = box(
    "card",
    box("row spread", figure, save),
    bar(total, [
      ["closed", total - remaining],
      ["violated", remaining],
    ]),
    muted(
      `${count(controls.length, "control")} ticked. The count covers the whole graph: one path for each type that reaches each harmful tool, from any source.`,
    ),
    controls.length > 0 &&
      end && [
        box(
          "row spread",
          h("h3", {}, "Still open, for example"),
          h("button", { click: () => approve(end.tool) }, "Require approval at its end"),
        ),
        chain(open),
      ],
    !remaining &&
      notice("closed", "The labels leave no selected path open. Prove it with ", h("code", {}, "pivotmap run --enforce policy.json"), "."),
  );
  const items = paths.map((path, i) => pathItem(path, i, closedBy[i] < 0 ? undefined : controlWords(controls[closedBy[i]])));
  const closed = muted(`${closedBy.filter((at) => at >= 0).length} of these ${paths.length} closed`);
  return [
    summary,
    card(
      "Top paths",
      closed,
      muted("A closed route may have twins from other sources. The count above includes them."),
      h("ol", { class: "list" }, items),
    ),
  ];
}
