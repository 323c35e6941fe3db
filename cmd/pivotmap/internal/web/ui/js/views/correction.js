// The form that corrects a tool's labels. Only what the user changes is written down.
import { post } from "../api.js";
import { box, fill, h } from "../dom.js";
import { errorText, field, form, muted, notice, select } from "../parts.js";
import { refresh } from "../router.js";

/** @param {Api.ToolDetail} detail The form's values before any change. */
function present({ tool, params }) {
  /** @type {Record<string, string>} */
  const values = {
    effect: tool.effect,
    untrusted: `${tool.untrusted}`,
    sensitive: `${tool.sensitive}`,
    outbound: tool.outbound ?? "",
    yields: tool.yields.map(({ type }) => type).join(", "),
  };
  for (const [i, name] of params.entries()) values[`param-${i}`] = tool.requires.find(({ param }) => param === name)?.type ?? "";
  return values;
}

/** @type {(detail: Api.ToolDetail, values: Record<string, string>) => Api.Correction} The earlier correction, with the changes over it. */
function corrected(detail, values) {
  const before = present(detail);
  /** @param {string} key */
  const changed = (key) => values[key].trim() !== before[key];
  const result = { ...detail.correction };
  if (changed("effect")) result.effect = values.effect;
  if (changed("untrusted")) result.untrusted = values.untrusted === "true";
  if (changed("sensitive")) result.sensitive = values.sensitive === "true";
  if (changed("outbound")) result.outbound = values.outbound;
  if (changed("yields"))
    result.yields = values.yields
      .split(",")
      .map((type) => type.trim())
      .filter(Boolean);
  for (const [i, name] of detail.params.entries()) {
    if (changed(`param-${i}`)) result.requires = { ...result.requires, [name]: values[`param-${i}`].trim() || "none" };
  }
  return result;
}

/** @param {Api.ToolDetail} detail */
function fields(detail) {
  const values = present(detail);
  const yesNo = [
    ["true", "Yes"],
    ["false", "No"],
  ];
  const outbound = [...new Set([...detail.params, values.outbound])].filter(Boolean).map((name) => [name, name]);
  /** @type {(name: string, list?: string) => HTMLElement} */
  const text = (name, list) => h("input", { id: name, name, value: values[name], list, placeholder: "none", autocomplete: "off" });
  return [
    field(
      "Effect",
      select(
        "effect",
        values.effect,
        detail.effects.map((effect) => [effect, effect]),
      ),
    ),
    field("Returns text that outsiders control", select("untrusted", values.untrusted, yesNo)),
    field("Returns private data", select("sensitive", values.sensitive, yesNo)),
    field("Parameter that sends content out", select("outbound", values.outbound, [["", "None"], ...outbound])),
    ...detail.params.map((name, i) => field(`Type that ${name} requires`, text(`param-${i}`, "types"))),
    field("Types that it yields, separated by commas", text("yields")),
    h(
      "datalist",
      { id: "types" },
      detail.types.map((value) => h("option", { value })),
    ),
  ];
}

/** @type {(id: string, detail: Api.ToolDetail) => HTMLElement} */
export function correction(id, detail) {
  const message = box("message");
  /** @param {Api.Correction} correction */
  const save = (correction) =>
    post("labels", { tool: id, correction }).then(refresh, (error) => fill(message, notice("error", errorText(error))));
  const earlier = Object.keys(detail.correction);
  const withdraw = h("button", { id: "withdraw", click: () => save({}) }, "Withdraw");
  const editor = form(
    "stack",
    (values) => save(corrected(detail, values)),
    fields(detail),
    muted(`Saved under labels: in ${detail.config}. It wins over what is inferred, and survives re-import.`),
    h("button", { id: "save", class: "primary" }, "Save correction"),
  );
  return box(
    "stack",
    earlier.length > 0 && notice("user", box("row spread", `Corrected in ${detail.config}: ${earlier.join(", ")}`, withdraw)),
    h("details", {}, h("summary", { id: "correct" }, h("b", {}, "Correct these labels")), editor),
    message,
  );
}
