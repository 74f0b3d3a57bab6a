// What the server is doing, what it refused, and what can be done with the run as a whole.

import { button, card, counted, fill, h, moment, path, prose } from "../../report/page/dom.js";
import { addressOf, call } from "./api.js";
import { labelFor } from "./choices.js";
import { drafts } from "./editor.js";

export function statusLine({ doing, waiting, trouble }) {
  const answers = waiting.reduce((sum, stroke) => sum + Object.keys(stroke.seen).length, 0);
  const parts = [answers > 0 && `${counted(answers, "answer")} not yet recorded`, !trouble && (doing || (waiting.length > 0 && "Working"))];
  if (parts.some(Boolean)) return [h("i.pulse"), h("span", { role: "status" }, parts.filter(Boolean).join(" · "))];
  return h("span", { role: "status" }, trouble ? "Not connected" : "All recorded");
}

export function notices({ refused, trouble, unsent }, store) {
  const unsaved = unsent > 0 && ` What you decided since has not been saved.`;
  return [trouble && h(".notice", { role: "alert" }, h("p", prose(trouble), unsaved)), refused.map((stroke) => refusal(stroke, store))];
}

function refusal(stroke, store) {
  const [reply, ids] = [stroke.replies[0], Object.keys(stroke.seen)];
  const item = store.view()?.items.find((each) => each.id === ids[0]);
  const what = reply ? labelFor(reply.choice) : stroke.act;
  if (reply?.text != null && !drafts.has(reply.finding)) drafts.set(reply.finding, { text: reply.text, over: reply.over });
  const isRequest = stroke.unconfirmed.length > 0;
  return h(".notice", { role: "alert" },
    h("p",
      !isRequest && h("b", `Not recorded: ${what}`, ids.length > 1 ? ` for ${ids.length} findings` : item && [" in ", path(item.file)], ". "),
      prose(stroke.error),
      stroke.unconfirmed.map((command) => h("pre", command))),
    button(isRequest ? "Allow in this clone" : "Try again", "", () => store.dismiss(stroke, true)),
    button("Dismiss", "", () => store.dismiss(stroke, false), { class: "quiet" }));
}

/** The words for a run whose report no longer tells where it stands. */
export function wording(view) {
  if (view.isBusy && (!view.run || view.verdict === "incomplete")) return { verdict: "", failed: [], headline: "At work", lead: "A command is running. Its result will show here." };
  if (!view.run) return { verdict: "", headline: "No run yet", lead: "Start one with `recuse merge BRANCH`, and it shows here as it goes." };
  if (view.stage === "committed") return { verdict: "", headline: "The merge is committed", lead: "Nothing was pushed. `recuse undo` takes it back." };
  if (view.stage === "over") return { verdict: "", headline: "This merge is no longer in progress", lead: "It is shown as it was last checked." };
  return {};
}

export function actions(view, store) {
  if (!view.run) return !view.isBusy && h("a.button", { href: "#setup" }, "Set up Recuse");
  if (view.stage !== "open") return [];
  const isMerge = view.kind === "merge";
  const disabled = view.isBusy;
  return [
    (isMerge || view.verdict === "incomplete") && button(isMerge ? "Check again" : "Resume", "", () => store.post("resume"), { disabled, title: "recuse resume" }),
    view.items.some((item) => item.state === "open") && h("a.button.primary", { href: "#queue" }, "Open the queue"),
    isMerge && view.verdict === "approved" && button("Commit the merge", "", () => store.post("commit"), { class: "primary", disabled }),
  ];
}

/** In the place of a queue that has run out. */
export function finish(view, store) {
  const { headline, lead } = wording(view);
  const [title, text] = view.isBusy ? ["At work", "Whatever needs you next will show here."]
    : headline ? [headline, lead]
    : view.verdict === "approved" ? ["Nothing blocks", view.kind === "merge" ? "Every edit is in the result, or you have decided about it." : view.notes.at(-1) ?? "Nothing waits for you."]
    : view.verdict === "unchecked" ? ["Nothing was checked", view.title]
    : ["Incomplete", view.failed.map((each) => each.error).join("\n")];
  return h(".nothing.done", h("h2", title), h("p", prose(text)), !view.isBusy && h(".actions", actions(view, store)));
}

export function runs(view) {
  const list = h(".runs");
  const row = (each) =>
    h("a", { href: addressOf(each.id), title: each.summary, "aria-current": each.id === view.run && "true" },
      h("i", { class: each.kind === "undone" ? "" : each.verdict }), h("span", each.title), h("span.tag", each.kind), h("time", began(each.id)));
  call("recent").then((all) => fill(list, all.length ? all.map(row) : h("span.faint", "None so far")), (error) => fill(list, error.message));
  return card("Runs", list);
}

const began = (id) => moment(id.replace(/^(....)(..)(..)T(..)(..).*/, "$1-$2-$3T$4:$5Z"));
