// Rows of code, as `report/panes.py` makes them.

import { h } from "./dom.js";

const UNCHANGED = ["context", "same", "fold"];

export function code(rows) {
  const lines = rows.map((row) =>
    h(`.row.${row.kind}`, { class: row.far && "far" },
      h("span.n", { "data-n": row.number }),
      h("span.text", row.spans.map(([text, classes]) => (classes ? h("span", { class: classes }, text) : text)))));
  return h(".code", { class: rows.some((row) => row.number) ? "" : "unnumbered", tabindex: 0 }, lines);
}

/** `body` is rows of code, a node, or a remark in place of code. */
export function pane(name, title, caption, body) {
  const content = Array.isArray(body) ? code(body) : typeof body === "string" ? h(".nothing", body) : body;
  return h(`section.pane.${name}`, { "aria-label": title },
    h("header", h("h3", title), h(".caption", caption)),
    content);
}

/** Bring the first change of each pane into view. */
export function showChanges(element) {
  for (const block of element.querySelectorAll(".code")) {
    const first = [...block.children].find((row) => !UNCHANGED.some((kind) => row.classList.contains(kind)));
    if (first && first.offsetTop > block.clientHeight / 2) block.scrollTop = first.offsetTop - block.clientHeight / 3;
  }
}

/** Strike through the changed rows that hold one of these lines, and count them. */
export function strike(element, lines) {
  const wanted = new Set(lines);
  const rows = [...element.querySelectorAll(".row:is(.ours, .theirs, .gone)")];
  return rows.filter((row) => wanted.has(row.textContent.trim())).map((row) => row.classList.add("struck")).length;
}
