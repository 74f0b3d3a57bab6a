// Fetch each finding's code and the previews of its choices before they are needed. What a person is looking at goes first.

import { call, run } from "web/api.js";

/** The choices whose previews are fetched ahead. */
export const USUAL_CHOICES = ["suggestion", "ours", "theirs"];
/** The choices that change code without more input. */
export const TEXT_CHOICES = [...USUAL_CHOICES, "both", "both-theirs-first", "port"];

export const isBoth = (choice) => choice === "both" || choice === "both-theirs-first";

export function createPreviews(store) {
  const [details, previews] = [new Map(), new Map()];
  let [queue, isAsking, result, watcher] = [[], false, null, null];

  /** A promise of the finding's code. The texts that keep both sides are slow to find, so they come only with `both`. */
  function detail(item, both = isBoth(item.pending && item.decision?.choice)) {
    const key = `${item.id} ${both} ${store.version()} ${item.pending || item.stamp}`;
    if (!details.has(key)) {
      if (details.size > 200) details.clear();
      details.set(key, call("detail", { run, finding: item.id, both }));
      details.get(key).catch(() => details.delete(key));
    }
    return details.get(key);
  }

  async function sendQueued() {
    if (isAsking) return;
    for (isAsking = true; queue.length; ) await queue.shift().ask();
    isAsking = false;
  }

  /** Preview any reply, once the server has the answers that were given before it. */
  const check = (reply) => store.sent().then(() => call("preview", { run, reply }));

  /** A promise of what the choice would do: `{ objections }`, or `{ error }`, which is asked again the next time. */
  function preview(item, choice, isUrgent) {
    const key = `${item.id} ${choice} ${store.result()}`;
    if (!previews.has(key)) {
      const { promise, resolve } = Promise.withResolvers();
      const failed = (error) => previews.delete(key) && { error: error.message };
      const ask = () => check({ finding: item.id, choice }).catch(failed).then(resolve);
      previews.set(key, promise);
      queue.push({ key, ask });
    }
    if (isUrgent) queue.sort((a, b) => (b.key === key) - (a.key === key));
    queueMicrotask(sendQueued);
    return previews.get(key);
  }

  return {
    detail,
    preview,
    check,
    /** Name the function to call when the previews in view are out of date. */
    watch: (onchange) => (watcher = onchange),
    refresh() {
      if (result === store.result()) return;
      [result, queue] = [store.result(), []];
      previews.clear();
      watcher?.();
    },
    /** Forget what was wanted for findings that are no longer near. */
    clear() {
      for (const { key } of queue.splice(0)) previews.delete(key);
    },
    expect(items) {
      for (const item of items) {
        detail(item);
        for (const choice of USUAL_CHOICES) if (item.state === "open" && item.choices?.includes(choice)) preview(item, choice);
      }
    },
  };
}
