// Starts the explorer, and draws the view and the tool panel that the address names.
import { hasToken, takeToken } from "./api.js";
import { box, fill, h } from "./dom.js";
import { markSection, tokenForm, topBar } from "./frame.js";
import { empty, failure, loading } from "./parts.js";
import { go, here, refresh, route } from "./router.js";
import { explore } from "./views/explore.js";
import { goal } from "./views/goal.js";
import { overview } from "./views/overview.js";
import { paths } from "./views/paths.js";
import { queries } from "./views/queries.js";
import { run, runs } from "./views/runs.js";
import { taxonomy } from "./views/taxonomy.js";
import { toolPanel } from "./views/tool.js";
import { whatIf } from "./views/whatif.js";

/** @type {Map<string, (params: Record<string, string>) => Promise<import("./dom.js").Child>>} */
const views = new Map(Object.entries({ overview, paths, explore, "what-if": whatIf, queries, taxonomy, runs, run, goal }));
const unknown = async () => empty("There is no such page", "Choose a section from the bar above.");

const main = h("main", { class: "stack", tabindex: -1 });
const panel = h("aside", { class: "panel", tabindex: -1, "aria-label": "Tool" });
const shown = { view: "", address: "", tool: "", turn: 0 };
/** @type {Element | null} */
let opener = null;

const viewAddress = () => here({ tool: undefined });

async function drawView() {
  const { view, params } = route();
  const turn = ++shown.turn;
  const [first, moved] = [shown.view === "", view !== shown.view];
  const same = viewAddress() === shown.address;
  Object.assign(shown, { view, address: viewAddress() });
  markSection(view);
  if (moved) fill(main, loading());
  main.setAttribute("aria-busy", "true");
  const content = await (views.get(view) ?? unknown)(params).catch((error) => failure(error, refresh));
  if (turn !== shown.turn) return;
  const focused = document.activeElement;
  fill(main, content);
  main.removeAttribute("aria-busy");
  document.title = `${main.querySelector("h1")?.textContent ?? "Explorer"} · pivotmap`;
  const kept = !moved && focused?.id ? document.getElementById(focused.id) : null;
  if (!kept && !same) scrollTo(0, 0);
  if (!first && !panel.contains(focused) && focused?.id !== "search") (kept ?? main).focus({ preventScroll: true });
}

function drawPanel() {
  const { tool = "" } = route().params;
  if (!panel.contains(document.activeElement)) opener = document.activeElement;
  fill(panel, tool !== "" && toolPanel(tool));
  if (tool) panel.focus({ preventScroll: true });
  else if (shown.tool && opener instanceof HTMLElement) opener.focus();
  shown.tool = tool;
}

function lock() {
  shown.turn++;
  shown.address = "";
  main.removeAttribute("aria-busy");
  fill(panel);
  if (!main.querySelector("#token")) fill(main, tokenForm());
}

/** @param {boolean} afresh */
function draw(afresh) {
  const renewed = takeToken() || afresh;
  if (!hasToken()) return lock();
  if (renewed || viewAddress() !== shown.address) drawView();
  if (renewed || (route().params.tool ?? "") !== shown.tool) drawPanel();
}

addEventListener("hashchange", () => draw(false));
addEventListener("refresh", () => draw(true));
addEventListener("locked", lock);
addEventListener("noted", () => Object.assign(shown, { address: viewAddress() }));
addEventListener("keydown", (event) => {
  if (event.defaultPrevented) return;
  if (event.key === "Escape" && shown.tool) go(viewAddress());
  if (event.key === "/" && !document.activeElement?.matches("input, textarea, select")) {
    event.preventDefault();
    document.getElementById("search")?.focus();
  }
});

fill(document.body, h("button", { class: "skip", click: () => main.focus() }, "Skip to content"), topBar(), box("shell", main, panel));
draw(true);
