// The footer of a finding: choose, see what that drops, and record it.

import { button, capitalize, fill, h, dateTime, pressKey, prose, withoutEmail } from "report/dom.js";
import { createEditor } from "web/editor.js";
import { drafts, reasons } from "web/kept.js";
import { previewSummary, objections, otherwise } from "web/preview_text.js";
import { isBoth, TEXT_CHOICES, USUAL_CHOICES } from "web/previews.js";

const KEYS = { suggestion: "p", both: "h", "both-theirs-first": "f", port: "m", regenerate: "l" };
const LABELS = { suggestion: "Proposed", "both-theirs-first": "Theirs first" };
const CAPTIONS = { accept: "the code stays as it is", both: "ours first", "both-theirs-first": "both", port: "by hand", regenerate: "by its command" };

export const keyFor = (choice) => KEYS[choice] ?? choice[0];
export const labelFor = (choice, item) => (choice === "accept" && item?.claimed ? "Dismiss" : LABELS[choice] ?? capitalize(choice));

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
  if (buttons.includes(document.activeElement)) document.activeElement.blur(); // or Enter would press it, and not record
  const isNeeded = view.reasoned.includes(choice);
  why.placeholder = isNeeded ? "Why? A reason is needed" : choice ? "Why (optional)" : "Why";
  if (isNeeded) why.focus();
}

/** The field for a reason, which keeps what is typed. */
export const reasonField = (id) => h("input", { "aria-label": "Why", value: reasons.get(id), oninput: (event) => reasons.set(id, event.target.value) });

/** A box that keeps a choice for later merges. `offer(choice, items)` shows it where that choice takes one side of them all. */
export function createStanding() {
  const [box, words] = [h("input", { type: "checkbox" }), h("span")];
  const element = h("label.standing", { hidden: true }, box, words);
  let offered = null;
  return {
    element,
    isTicked: () => !element.hidden && box.checked,
    offer(choice, items) {
      const [side, ...others] = new Set(items.map((item) => item.standing[choice]));
      const files = new Set(items.map((item) => item.file)).size;
      if (offered !== (offered = choice)) box.checked = false;
      element.hidden = !side || others.length > 0;
      fill(words, `In later merges too, take ${side === "ours" ? "our" : "their"} version of ${files > 1 ? `these ${files} files` : "this file"} whole`);
    },
  };
}

/** The footer of an open finding. Nothing is chosen at first, or can be recorded before its preview is in view. */
export function createChoices(item, detail, findingView, { store, previews, reopen, fits, takeBack }) {
  const view = store.view();
  const offered = item.choices.filter((choice) => choice !== "edit" || detail.draft !== null);
  const alike = item.group ? view.items.filter((each) => each.state === "open" && each.group?.id === item.group.id && fits(each)) : [];
  const [outcome, why] = [h(".outcome", { "aria-live": "polite" }), reasonField(item.id)];
  const standing = createStanding();
  const canPick = offered.includes("edit") && detail.picks.length > 0;
  const record = button("Record", "↵", submit, { class: "primary" });
  const together = () => (location.hash = `batch/${item.group.id}`);
  let [chosen, editor, seen, isSent, isDue] = [null, null, null, false, false];

  previews.clear();
  const buttons = offered.map((choice) => {
    const said = h("span.summary", USUAL_CHOICES.includes(choice) ? "checking…" : choice === "edit" && drafts.get(item.id) ? "you have a draft" : CAPTIONS[choice]);
    return h("button.choice", { type: "button", "data-choice": choice, onclick: () => choose(choice) },
      h("kbd", keyFor(choice)), h("span", h("b", labelFor(choice, item)), said));
  });
  const picker = canPick && h("button.choice", { type: "button", onclick: pick }, h("kbd", "i"), h("span", h("b", "Pick"), h("span.summary", "line by line")));

  function pick() {
    choose("edit");
    editor.pick();
  }

  const isPreviewed = (choice) => USUAL_CHOICES.includes(choice) || (choice === chosen && TEXT_CHOICES.includes(choice));

  /** Ask for the previews of the result as it now is. If the code to edit has changed, the whole finding is out of date. */
  function refresh() {
    offered.forEach((choice, n) => isPreviewed(choice) && previewOf(choice).then((preview) => {
      if (USUAL_CHOICES.includes(choice)) buttons[n].querySelector(".summary").replaceWith(previewSummary(preview));
      if (chosen === choice && !isSent) show(preview);
    }));
    if (chosen === "edit") editor.recheck();
    refreshCode().catch(() => {}); // the code in view stays
  }

  /** The preview of a choice. If that keeps both sides, it comes once their text is in view. */
  function previewOf(choice, isUrgent) {
    const asked = [previews.preview(item, choice, isUrgent), isBoth(choice) && refreshCode()];
    return Promise.all(asked).then(([preview]) => preview, (error) => ({ error: error.message, lacksText: true }));
  }

  function refreshCode() {
    const both = isBoth(chosen);
    return previews.detail(item, both).then((now) => {
      if (!outcome.isConnected || isSent || (isBoth(chosen) && !both)) return;
      if (now.draft === detail.draft) return JSON.stringify(now) === JSON.stringify(detail) || redraw(now);
      interrupted = chosen === "edit" && item.id;
      reopen(item);
    });
  }

  function redraw(now) {
    findingView.redraw(store.view().items.find((each) => each.id === item.id) ?? item, (detail = now));
    if (chosen !== "edit") showResult(chosen);
    findingView.strike(seen?.objections ?? []);
  }

  function choose(choice) {
    const before = chosen;
    [chosen, isDue] = [choice, false];
    markChosen(buttons, why, choice, view);
    standing.offer(choice, [item]);
    if (choice === "edit") return edit(before);
    showResult(choice);
    show(TEXT_CHOICES.includes(choice) || !choice ? null : { objections: [] });
    if (TEXT_CHOICES.includes(choice)) previewOf(choice, true).then((preview) => chosen === choice && show(preview));
  }

  function showResult(choice) {
    const side = choice === "port" ? (detail.ported === "ours" ? "theirs" : "ours") : choice;
    if (choice === "suggestion") findingView.showResult("Result", null, detail.code.suggestion ?? detail.code.elsewhere ?? "Nothing");
    else if (isBoth(choice)) findingView.showResult("Result", "both sides' lines", detail.code[choice] ?? "Checking…");
    else if (TEXT_CHOICES.includes(choice)) findingView.showResult("Result", `${side}, as it stands`, findingView.version(side));
    else findingView.showResult();
  }

  /** Open the editor, which starts from what was chosen before it. If that text comes late, it is used unless something was typed. */
  function edit(before, text = detail.texts[before]) {
    const own = createEditor(item, detail, text, {
      preview: previews.check,
      onchecked: (preview) => chosen === "edit" && editor === own && show(preview),
      onsubmit: () => (seen ? submit() : (isDue = true)),
    });
    editor = own;
    findingView.showResult("Your edit", "Ctrl+Enter records it, and Esc leaves the text", editor.element);
    editor.area.focus();
    editor.area.setSelectionRange(0, 0);
    editor.area.scrollTop = 0;
    editor.check();
    if (!isBoth(before) || text != null) return;
    const first = own.area.value;
    previews.detail(item, true).then((now) => {
      const isUntouched = chosen === "edit" && editor === own && own.area.isConnected && own.area.value === first;
      if (isUntouched && now.draft === detail.draft && now.texts[before] != null) edit(before, now.texts[before]);
    }, () => {});
  }

  function show(preview) {
    const found = preview?.objections ?? [];
    const unseen = findingView.strike(found);
    seen = preview?.error && (chosen === "edit" || preview.lacksText) ? null : preview;
    record.disabled = !seen;
    if (!chosen) fill(outcome);
    else if (!preview) fill(outcome, h("p", "Checking…"));
    else if (preview.error) fill(outcome, h("p", prose(preview.error)));
    else fill(outcome, h("p", summary(found)), objections(found, unseen), otherwise(preview));
    // Ctrl+Enter came before the check. It counts unless the check has something to say, or more was typed.
    if (isDue && seen && !found.length) submit();
    isDue = false;
  }

  function summary(found) {
    if (HINTS[chosen]) return HINTS[chosen];
    if (view.kind !== "merge") return "The gate is shown again, with your edit.";
    if (!found.some((each) => each.blocks)) return [h("b.good", "No edit is lost."), " The checks of the whole tree run once it is recorded."];
    const isWaived = item.rule === "conflict" && !isBoth(chosen) && found.every((each) => each.loss || !each.blocks);
    return [previewSummary({ objections: found }), isWaived ? ". That is recorded as your decision." : ". What blocks comes back to the queue."];
  }

  function submit() {
    if (!seen) return;
    if (view.reasoned.includes(chosen) && !why.value.trim()) return why.focus();
    const { shown } = seen;
    [seen, isSent] = [null, true];
    const reply = chosen === "edit" ? editor.reply() : { finding: item.id, choice: chosen };
    if (chosen === "edit") editor.keep();
    store.post("answer", [item], [{ ...reply, why: why.value, shown, standing: standing.isTicked() }]);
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
    ...(canPick && { i: pick }),
    ...(item.earlier && { u: () => takeBack([item]) }),
    Enter: submit,
    Escape: () => choose(null),
    w: () => why.focus(),
  };
  return {
    element: h("footer.choices", outcome,
      item.earlier && h(".line", h("p.made", item.earlier.choice === "regenerate" ? "You chose to make it again. That waits for the other conflicts, and for your word on the command." : `You chose ${item.earlier.choice}, and this still blocks.`), button("Take back", "u", () => takeBack([item]))),
      standing.element,
      h(".line", h(".options", buttons, picker),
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
      h("p.made", h("b", labelFor(choice, item)), why && h("span", why), h("span.faint", state)),
      takeBack && button("Take back", "u", takeBack))),
    key: (name) => name === "u" && (takeBack && takeBack(), true),
  };
}
