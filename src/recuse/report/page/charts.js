// Small pictures of a report's figures.

import { capitalize, counted, h, number } from "report/dom.js";

const OUTCOMES = ["kept", "moved", "superseded", "adapted", "reworded", "waived", "lost"];

/** What became of each side's edits. Files that are still in conflict have no count of edits yet. */
export function ledger(edits, accepted) {
  return Object.entries(edits).map(([side, all]) => {
    const counts = { ...all, waived: accepted[side], lost: all.lost - (accepted[side] ?? 0) };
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

/** A sweep's new findings by round. It is done when there are none. */
export function curve(counts) {
  const top = Math.max(...counts, 1);
  return h(".curve", { role: "img", "aria-label": `New findings by round: ${counts.join(", ")}` },
    counts.map((count, round) =>
      h("div", h("b", count), h("i", { style: { height: `${(count / top) * 120}px` } }), h("span", `round ${round + 1}`))));
}

/** How many lines a fork differed in, over time. Each point's figure holds until the next. */
export function drift(points) {
  const times = points.map((point) => Date.parse(point.date));
  times.forEach((time, n) => (times[n] = Math.max(time, (times[n - 1] ?? 0) + 1)));
  const top = Math.max(...points.map((point) => point.lines), 1);
  const span = times.at(-1) - times[0];
  const step = ({ date, lines, files }, n) =>
    h("div", { title: `${date}: ${counted(lines, "line")} in ${counted(files, "file")}`, style: { flexGrow: 100 * (n + 1 < points.length ? (times[n + 1] - times[n]) / span : 0.01) } },
      h("i", { style: { height: `${(100 * lines) / top}%` } }));
  const [first, last] = [points[0], points.at(-1)];
  return h(".drift", { role: "img", "aria-label": `From ${counted(first.lines, "line")} on ${first.date} to ${number(last.lines)} on ${last.date}` },
    h(".scale", h("span", number(top)), h("span", "0")), h(".steps", points.map(step)), h(".dates", h("span", first.date), h("span", last.date)));
}
