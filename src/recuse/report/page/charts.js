// Small pictures of a report's figures.

import { capitalize, counted, h, number } from "report/dom.js";

const OUTCOMES = ["kept", "moved", "superseded", "adapted", "reworded", "lost"];

/** What became of each side's edits. Files that are still in conflict have no count of edits yet. */
export function ledger(edits) {
  return Object.entries(edits).map(([side, counts]) => {
    const present = OUTCOMES.filter((outcome) => counts[outcome]);
    return h(".account",
      h("h3", h(`i.${side}`), side === "ours" ? "Our edits" : "Their edits",
        counts.open > 0 && h("span", `${present.length ? "more" : "all"} in ${counted(counts.open, "file")} in conflict`)),
      h(".bar", present.map((outcome) => h(`i.${outcome}`, { style: { flexGrow: counts[outcome] } }))),
      h(".legend", present.map((outcome) => h("span", h(`i.${outcome}`), h("b", number(counts[outcome])), outcome))));
  });
}

/** Where a piece of work stands. Past its last phase, all are done. */
export function phases({ phases, phase }) {
  const at = phases.includes(phase) ? phases.indexOf(phase) : phases.length;
  return h("ol.phases", phases.map((name, n) => h("li", { class: n < at && "past", "aria-current": n === at && "step" }, capitalize(name))));
}

/** A sweep's new findings by round. It is done when they run dry. */
export function curve(counts) {
  const top = Math.max(...counts, 1);
  return h(".curve", { role: "img", "aria-label": `New findings by round: ${counts.join(", ")}` },
    counts.map((count, round) =>
      h("div", h("b", count), h("i", { style: { height: `${(count / top) * 120}px` } }), h("span", `round ${round + 1}`))));
}
