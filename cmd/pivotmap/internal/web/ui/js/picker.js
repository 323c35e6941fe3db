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
  /** @type {string[]} Keys pressed while the list was busy. They act on the answer, not on the older matches still shown. */
  let early = [];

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
    list.ariaBusy = null;
    fill(list, options, remark !== "" && h("li", { class: "muted small", role: "status" }, remark));
    input.setAttribute("aria-expanded", `${matches.length > 0}`);
    input.setAttribute("aria-activedescendant", options[active]?.id ?? "");
  }

  function close() {
    asked++;
    [matches, remark, early] = [[], "", []];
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
    early = [];
    list.ariaBusy = "true";
    /** @type {{total: number, matches: Api.Match[], error?: string}} */
    const found = await get("search", { q: input.value }).catch((error) => ({ total: 0, matches: [], error: errorText(error) }));
    if (turn !== asked) return;
    matches = found.matches.filter((match) => match.effect || !toolsOnly);
    const more = found.total - found.matches.length;
    remark = found.error ?? (more ? `${number(more)} more; keep typing` : matches.length ? "" : "Nothing matches");
    active = 0;
    draw();
    for (const key of early.splice(0)) act(key);
  }

  /** @param {string} key Enter, or an arrow up or down. */
  function act(key) {
    if (list.ariaBusy) early.push(key);
    else if (key === "Enter" && matches.length) choose(matches[active]);
    else if (key === "Enter") input.form?.requestSubmit();
    else if (!matches.length) search();
    else {
      active = (active + (key === "ArrowDown" ? 1 : matches.length - 1)) % matches.length;
      draw();
    }
  }

  input.addEventListener("input", () => (input.value ? search() : close()));
  input.addEventListener("blur", close);
  input.addEventListener("keydown", (event) => {
    if (["Enter", "ArrowDown", "ArrowUp"].includes(event.key)) act(event.key);
    else if (event.key === "Escape" && (list.childElementCount || list.ariaBusy)) close();
    else return;
    event.preventDefault();
  });
  return box("picker", input, list);
}
