// Where the run stands, the buttons that act on all of it, and the list of other runs.

import { button, card, fill, h, dateTime, prose } from "report/dom.js";
import { addressOf, call } from "web/api.js";

/** The words for a run whose report no longer tells where it stands. */
export function wording(view) {
  if (view.isBusy && (!view.run || view.verdict === "incomplete")) return { verdict: "", failed: [], headline: "At work", lead: "A command is running. Its result will show here." };
  if (!view.run) return { verdict: "", headline: "No run yet", lead: "Start one with `recuse merge BRANCH`, and it shows here as it goes." };
  if (view.stage === "committed") return { verdict: "", headline: "The merge is committed", lead: "Nothing was pushed. `recuse undo` takes it back." };
  if (view.stage === "over") return { verdict: "", headline: "This merge is no longer in progress", lead: "It is shown as it was last checked." };
  return {};
}

export function runButtons(view, store) {
  if (!view.run) return !view.isBusy && h("a.button", { href: "#setup" }, "Set up Recuse");
  if (view.stage !== "open") return [];
  const isMerge = view.kind === "merge";
  const disabled = view.isBusy;
  return [
    (isMerge || (view.verdict === "incomplete" && view.kind !== "audit")) && button(isMerge ? "Check again" : "Resume", "", () => store.post("resume"), { disabled, title: "recuse resume" }),
    view.items.some((item) => item.state === "open") && h("a.button.primary", { href: "#queue" }, "Open the queue"),
    isMerge && view.verdict === "approved" && (view.gitContinue
      ? h("span", prose(`Go on with \`${view.gitContinue}\`.`))
      : button("Commit the merge", "", () => store.post("commit"), { class: "primary", disabled })),
  ];
}

/** The message that takes the place of an empty queue. */
export function emptyQueue(view, store) {
  const { headline, lead } = wording(view);
  const [title, text] = view.isBusy ? ["At work", "Whatever needs you next will show here."]
    : headline ? [headline, lead]
    : view.verdict === "approved" ? ["Nothing blocks", view.kind === "merge" ? "Every edit is in the result, or you have decided about it." : view.notes.at(-1) ?? "Nothing waits for you."]
    : view.verdict === "unchecked" ? ["Nothing was checked", view.title]
    : ["Incomplete", view.failed.map((each) => each.error).join("\n")];
  return h(".nothing.done", h("h2", title), h("p", prose(text)), !view.isBusy && h(".actions", runButtons(view, store)));
}

export function recentRuns(view) {
  const list = h(".runs");
  const row = (each) =>
    h("a", { href: addressOf(each.id), title: each.summary, "aria-current": each.id === view.run && "true" },
      h("i", { class: each.kind === "undone" ? "" : each.verdict }), h("span", each.title), h("span.tag", each.kind), h("time", began(each.id)));
  call("recent").then((all) => fill(list, all.length ? all.map(row) : h("span.faint", "None so far")), (error) => fill(list, error.message));
  return card("Runs", list);
}

const began = (id) => dateTime(id.replace(/^(....)(..)(..)T(..)(..).*/, "$1-$2-$3T$4:$5Z"));
