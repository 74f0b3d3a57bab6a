// The footer of a finding: choose, see what that drops, and record it.

import { button, capitalize, fill, h, dateTime, pressKey, prose, withoutEmail } from "report/dom.js";
import { createEditor } from "web/editor.js";
import { previewSummary, objections, otherwise } from "web/preview_text.js";
import { TEXT_CHOICES, USUAL_CHOICES } from "web/previews.js";

const KEYS = { suggestion: "p", both: "h", "both-theirs-first": "f", port: "m", regenerate: "l" };
const LABELS = { suggestion: "Proposed", "both-theirs-first": "Theirs first" };
const CAPTIONS = { accept: "the code stays as it is", both: "ours first", "both-theirs-first": "both", port: "by hand", regenerate: "by its command" };

export const keyFor = (choice) => KEYS[choice] ?? choice[0];
export const labelFor = (choice) => LABELS[choice] ?? capitalize(choice);

const HINTS = {
  port: "The edit stays open until you have made it in the other side's code, and Recuse has found it there.",
  regenerate: "The command runs once no other conflict is open, if it is confirmed in this clone.",
  accept: "Nothing is changed, and the finding no longer blocks. Your reason goes into the record.",
  approve: "After Gate 1 the code is written, and after Gate 2 it is committed.",
  reject: "Say why; it goes into the record.",
};

let interrupted = false; // the finding whose editor must open again, or what is typed next would count as keys

/** Show which of the buttons is chosen, and ask for a reason if it needs one. */
export function markChosen(buttons, why, choice, view) {
  for (const each of buttons) each.setAttribute("aria-pressed", each.dataset.choice === choice);
  const isNeeded = view.reasoned.includes(choice);
  why.placeholder = isNeeded ? "Why? A reason is needed" : choice ? "Why (optional)" : "Why";
  if (isNeeded) why.focus();
}

/** The footer of an open finding. Nothing is chosen at first, or can be recorded before its preview is in view. */
export function createChoices(item, detail, findingView, { store, previews, reopen }) {
  const view = store.view();
  const offered = item.choices.filter((choice) => choice !== "edit" || detail.draft !== null);
  const alike = item.group ? view.items.filter((each) => each.state === "open" && each.group?.id === item.group.id) : [];
  const [outcome, why] = [h(".outcome", { "aria-live": "polite" }), h("input", { "aria-label": "Why" })];
  const record = button("Record", "↵", submit, { class: "primary" });
  const together = () => (location.hash = `batch/${item.group.id}`);
  let [chosen, editor, seen, isSent] = [null, null, null, false];

  previews.clear();
  const buttons = offered.map((choice) => {
    const said = h("span.summary", USUAL_CHOICES.includes(choice) ? "checking…" : CAPTIONS[choice]);
    return h("button.choice", { type: "button", "data-choice": choice, onclick: () => choose(choice) },
      h("kbd", keyFor(choice)), h("span", h("b", labelFor(choice)), said));
  });

  const isPreviewed = (choice) => USUAL_CHOICES.includes(choice) || (choice === chosen && TEXT_CHOICES.includes(choice));

  /** Ask for the previews of the result as it now is. If the code to edit has changed, the whole finding is out of date. */
  function refresh() {
    offered.forEach((choice, n) => isPreviewed(choice) && previews.preview(item, choice).then((preview) => {
      if (USUAL_CHOICES.includes(choice)) buttons[n].querySelector(".summary").replaceWith(previewSummary(preview));
      if (chosen === choice && !isSent) show(preview);
    }));
    if (chosen === "edit") editor.recheck();
    previews.detail(item).then((now) => {
      if (now.draft === detail.draft || !outcome.isConnected) return;
      interrupted = chosen === "edit" && item.id;
      reopen(item);
    }, () => {});
  }

  function choose(choice) {
    const before = chosen;
    const side = choice === "port" ? (detail.ported === "ours" ? "theirs" : "ours") : choice;
    chosen = choice;
    markChosen(buttons, why, choice, view);
    if (choice === "edit") return edit(before);
    if (choice === "suggestion") findingView.showResult("Result", null, detail.code.suggestion ?? detail.code.elsewhere ?? "Nothing");
    else if (choice?.startsWith("both")) findingView.showResult("Result", "both sides' lines", detail.code[choice] ?? "Nothing");
    else if (TEXT_CHOICES.includes(choice)) findingView.showResult("Result", `${side}, as it stands`, findingView.version(side));
    else findingView.showResult();
    show(TEXT_CHOICES.includes(choice) || !choice ? null : { objections: [] });
    if (TEXT_CHOICES.includes(choice)) previews.preview(item, choice, true).then((preview) => chosen === choice && show(preview));
  }

  /** Open the editor, which starts from what was chosen before it. */
  function edit(before) {
    const own = createEditor(item, detail.draft, detail.texts[before], {
      preview: previews.check,
      onchecked: (preview) => chosen === "edit" && editor === own && show(preview),
      onsubmit: submit,
    });
    editor = own;
    findingView.showResult("Your edit", "Ctrl+Enter records it, and Esc leaves the text", editor.element);
    editor.area.focus();
    editor.area.setSelectionRange(0, 0);
    editor.area.scrollTop = 0;
    editor.check();
  }

  function show(preview) {
    const found = preview?.objections ?? [];
    const unseen = findingView.strike(found);
    seen = preview?.error && chosen === "edit" ? null : preview;
    record.disabled = !seen;
    if (!chosen) fill(outcome);
    else if (!preview) fill(outcome, h("p", "Checking…"));
    else if (preview.error) fill(outcome, h("p", prose(preview.error)));
    else fill(outcome, h("p", summary(found)), objections(found, unseen), otherwise(preview));
  }

  function summary(found) {
    if (HINTS[chosen]) return HINTS[chosen];
    if (view.kind !== "merge") return "The gate is shown again, with your edit.";
    if (!found.some((each) => each.blocks)) return [h("b.good", "No edit is lost."), " The checks of the whole tree run once it is recorded."];
    const isWaived = item.rule === "conflict" && !chosen.startsWith("both") && found.every((each) => each.loss || !each.blocks);
    return [previewSummary({ objections: found }), isWaived ? ". That is recorded as your decision." : ". What blocks comes back to the queue."];
  }

  function submit() {
    if (!seen) return;
    if (view.reasoned.includes(chosen) && !why.value.trim()) return why.focus();
    const { shown } = seen;
    [seen, isSent] = [null, true];
    const reply = chosen === "edit" ? editor.reply() : { finding: item.id, choice: chosen };
    if (chosen === "edit") editor.keep();
    store.post("answer", [item], [{ ...reply, why: why.value, shown }]);
  }

  why.addEventListener("keydown", (event) => event.key === "Enter" && submit());
  choose(null);
  if (interrupted === item.id && offered.includes("edit")) queueMicrotask(() => choose("edit"));
  interrupted = false;
  refresh();
  previews.watch(() => outcome.isConnected && !isSent && refresh());
  const keys = {
    ...Object.fromEntries(offered.map((choice) => [keyFor(choice), () => choose(choice)])),
    ...(alike.length > 1 && { b: together }),
    Enter: submit,
    Escape: () => choose(null),
    w: () => why.focus(),
  };
  return {
    element: h("footer.choices", outcome,
      h(".line", h(".options", buttons),
        alike.length > 1 && button(`${alike.length} alike`, "b", together, { class: "quiet", title: item.group.label }),
        h(".finish", why, record))),
    key: (name) => pressKey(keys, name),
  };
}

/** The footer of a finding that has been decided. */
export function createDecided(item, { code }, findingView, takeBack) {
  const { choice, who, when, why } = item.decision;
  const rows = item.pending ? code[choice] : code.taken;
  if (rows) findingView.showResult("Result", "as decided", rows.length ? rows : "Nothing");
  const state = item.pending ? "Not yet recorded" : `Recorded for ${withoutEmail(who)}, ${dateTime(when)}`;
  return {
    element: h("footer.choices", h(".line",
      h("p.made", h("b", labelFor(choice)), why && h("span", why), h("span.faint", state)),
      takeBack && button("Take back", "u", takeBack))),
    key: (name) => name === "u" && (takeBack && takeBack(), true),
  };
}
