// A search box for environments and tools, worked by arrows, Enter and Escape.
import { get } from "./api.js";
import { box, fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { errorText } from "./parts.js";
import { number } from "./words.js";

/** @param {{id: string, label: string, value?: string, toolsOnly?: boolean, pick: (match: Api.Match, input: HTMLInputElement) => void}} options */
export function picker({ id, label, value, toolsOnly, pick }) {
  const list = h("ul", {
    id: `${id}-options`,
    role: "listbox",
    mousedown: (event) => event.preventDefault(),
    click: (event) => event.preventDefault(),
  });
  const input = h("input", {
    id,
    name: id,
    value,
    placeholder: label,
    autocomplete: "off",
    spellcheck: "false",
    role: "combobox",
    "aria-label": label,
    "aria-controls": list.id,
    "aria-expanded": "false",
  });
  /** @type {Api.Match[]} */
  let matches = [];
  let active = 0;
  let remark = "";
  let asked = 0;

  function draw() {
    const options = matches.map((match, i) => {
      const tone = match.effect ?? "environment";
      return h(
        "li",
        { id: `${id}-${i}`, role: "option", "aria-selected": `${i === active}`, "data-tone": tone, click: () => choose(match) },
        icon(tone),
        match.id,
      );
    });
    fill(list, options, remark !== "" && h("li", { class: "muted small", role: "status" }, remark));
    input.setAttribute("aria-expanded", `${matches.length > 0}`);
    input.setAttribute("aria-activedescendant", options[active]?.id ?? "");
  }

  function close() {
    asked++;
    [matches, remark] = [[], ""];
    draw();
  }

  /** @param {Api.Match} match */
  function choose(match) {
    close();
    input.value = match.id;
    pick(match, input);
  }

  async function search() {
    const turn = ++asked;
    matches = [];
    /** @type {{total: number, matches: Api.Match[], error?: string}} */
    const found = await get("search", { q: input.value }).catch((error) => ({ total: 0, matches: [], error: errorText(error) }));
    if (turn !== asked) return;
    matches = found.matches.filter((match) => match.effect || !toolsOnly);
    const more = found.total - found.matches.length;
    remark = found.error ?? (more ? `${number(more)} more; keep typing` : matches.length ? "" : "Nothing matches");
    active = 0;
    draw();
  }

  input.addEventListener("input", () => (input.value ? search() : close()));
  input.addEventListener("blur", close);
  input.addEventListener("keydown", (event) => {
    const move = { ArrowDown: 1, ArrowUp: matches.length - 1 }[event.key];
    if (move !== undefined && !matches.length) search();
    else if (move !== undefined) {
      active = (active + move) % matches.length;
      draw();
    } else if (event.key === "Enter" && matches.length) choose(matches[active]);
    else if (event.key === "Escape" && list.childElementCount) close();
    else return;
    event.preventDefault();
  });
  return box("picker", input, list);
}
