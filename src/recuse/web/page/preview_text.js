// Show a preview: what a choice would drop or break.

import { code } from "report/code.js";
import { counted, h, prose } from "report/dom.js";

/** A preview in a few words, and whether those are good news. */
export function previewSummary({ objections, otherwise, error }) {
  if (error) return h("span.summary.bad", { title: error }, "cannot be checked");
  const dropped = [...Map.groupBy(objections.filter((each) => each.loss), (each) => each.side)]
    .map(([side, losses], n) => `${n ? losses.length : counted(losses.length, "edit")} of ${side}`);
  const faults = objections.filter((each) => !each.loss && each.blocks).length;
  const parts = [dropped.length > 0 && `drops ${dropped.join(", ")}`, faults > 0 && counted(faults, "new fault")];
  if (parts.some(Boolean)) return h("span.summary.bad", parts.filter(Boolean).join("; "));
  const superseded = otherwise?.find((edit) => edit.outcome === "superseded");
  return h("span.summary.good", superseded ? `${superseded.side} is superseded` : "drops nothing");
}

/** The edits that are not there as they were written, and that the ledger does not count as lost. */
export function otherwise(preview) {
  return preview.otherwise?.map(({ side, outcome, note }) => h(".objection", h("p", `An edit of ${side} is ${outcome}. ${note}`)));
}

/** Each objection, with its code if it is one of `unseen`. */
export function objections(all, unseen = all) {
  return all.map((each) =>
    h(".objection", { class: each.blocks && "bad" },
      h("p", prose(each.title)),
      unseen.includes(each) && each.evidence.length > 0 && code(each.evidence)));
}
