// Code and previews, fetched before they are needed. What a person is looking at goes first.

import { code } from "../../report/page/code.js";
import { counted, h, prose } from "../../report/page/dom.js";
import { call, run } from "./api.js";

/** The choices that change code without more input. */
export const READY = ["suggestion", "ours", "theirs"];

export function createPreviews(store) {
  const [details, previews] = [new Map(), new Map()];
  let [line, isAsking, result, watcher] = [[], false, null, null];

  function detail(item) {
    const key = `${item.id} ${store.version()} ${item.pending || item.stamp}`;
    if (!details.has(key)) {
      if (details.size > 200) details.clear();
      details.set(key, call("detail", { run, finding: item.id }));
      details.get(key).catch(() => details.delete(key));
    }
    return details.get(key);
  }

  async function work() {
    if (isAsking) return;
    for (isAsking = true; line.length; ) await line.shift().ask();
    isAsking = false;
  }

  /** The server must first hear of the answers that were given before this one. */
  const check = (reply) => store.sent().then(() => call("preview", { run, reply }));

  /** `{ objections }`, or `{ error }`, which is asked again the next time. */
  function preview(item, choice, isUrgent) {
    const key = `${item.id} ${choice} ${store.result()}`;
    if (!previews.has(key)) {
      const { promise, resolve } = Promise.withResolvers();
      const failed = (error) => previews.delete(key) && { error: error.message };
      const ask = () => check({ finding: item.id, choice }).catch(failed).then(resolve);
      previews.set(key, promise);
      line.push({ key, ask });
    }
    if (isUrgent) line.sort((a, b) => (b.key === key) - (a.key === key));
    queueMicrotask(work);
    return previews.get(key);
  }

  return {
    detail,
    preview,
    check,
    /** The screen in view is told when its previews are out of date. */
    watch: (onchange) => (watcher = onchange),
    refresh() {
      if (result === store.result()) return;
      [result, line] = [store.result(), []];
      previews.clear();
      watcher?.();
    },
    /** Forget what was wanted for findings that are no longer near. */
    clear() {
      for (const { key } of line.splice(0)) previews.delete(key);
    },
    expect(items) {
      for (const item of items) {
        detail(item);
        for (const choice of READY) if (item.state === "open" && item.choices?.includes(choice)) preview(item, choice);
      }
    },
  };
}

/** A preview in a few words, and whether those are good news. */
export function gist({ objections, otherwise, error }) {
  if (error) return h("span.gist.bad", { title: error }, "cannot be checked");
  const dropped = [...Map.groupBy(objections.filter((each) => each.loss), (each) => each.side)]
    .map(([side, losses], n) => `${n ? losses.length : counted(losses.length, "edit")} of ${side}`);
  const faults = objections.filter((each) => !each.loss && each.blocks).length;
  const parts = [dropped.length > 0 && `drops ${dropped.join(", ")}`, faults > 0 && counted(faults, "new fault")];
  if (parts.some(Boolean)) return h("span.gist.bad", parts.filter(Boolean).join("; "));
  const superseded = otherwise?.find((edit) => edit.outcome === "superseded");
  return h("span.gist.good", superseded ? `${superseded.side} is superseded` : "drops nothing");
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
