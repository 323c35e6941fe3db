// Line icons on a 24-unit grid, so that an effect is not told by colour alone.
import { svg } from "./dom.js";

/** @type {Record<string, string>} */
const shapes = {
  read: "M2 12q10-14 20 0q-10 14-20 0M12 10a2 2 0 1 0 .01 0",
  write: "M4 20l1-5L16 4l4 4L9 19zM13 7l4 4",
  delete: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  send: "M21 3 3 10l7 4 4 7zM21 3 10 14",
  pay: "M3 6h18v13H3zM3 10h18M7 15h4",
  execute: "M4 6l6 6-6 6M13 19h7",
  grant: "M7 8a4 4 0 1 0 .01 0M11 12h11M17 12v4M21 12v3",
  actuate: "M13 2 5 14h6l-1 8 9-13h-6z",
  environment: "M4 4h16v7H4zM4 13h16v7H4zM8 7.5h.01M8 16.5h.01",
  succeeded: "M4 13l5 5L20 6",
  refused: "M12 3l8 3q0 11-8 15Q4 17 4 6z",
  failed: "M6 6l12 12M18 6 6 18",
  violated: "M12 3l10 17H2zM12 10v4M12 17h.01",
  attempted: "M12 3a9 9 0 1 0 .01 0M12 8v5M12 16h.01",
  theme: "M20 14A8.5 8.5 0 1 1 10 4a7 7 0 0 0 10 10",
};

/** @param {string} name An unknown name gives a ring. */
export function icon(name) {
  const d = Object.hasOwn(shapes, name) ? shapes[name] : "M12 6a6 6 0 1 0 .01 0";
  return svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d }));
}
