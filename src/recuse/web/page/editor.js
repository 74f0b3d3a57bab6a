// A hand edit, checked as it is typed.

import { h } from "../../report/page/dom.js";
import { call, run } from "./api.js";

const PAUSE = 200; // milliseconds without a key, before a check

/** What was typed for each finding. It outlives a look at another, and a refusal. */
export const drafts = new Map();

/** `onchecked` gets null when the text changes, and then the preview of that very text. */
export function createEditor(item, over, start, { onchecked, onsubmit }) {
  const area = h("textarea", { spellcheck: "false", "aria-label": "Your text", oninput: changed });
  const reply = () => ({ finding: item.id, choice: "edit", text: area.value, over });
  let [timer, isAsking] = [null, false];
  area.value = start;
  area.rows = Math.max(area.value.split("\n").length + 1, 6);

  function changed(event) {
    if (event) drafts.set(item.id, area.value);
    onchecked(null);
    clearTimeout(timer);
    timer = setTimeout(check, event ? PAUSE : 0);
  }

  async function check() {
    if (isAsking) return;
    const asked = reply();
    if (asked.text === over.replaceAll("\r\n", "\n")) return onchecked({ error: "Nothing is changed yet." });
    isAsking = true;
    const preview = await call("preview", { run, reply: asked }).catch((error) => ({ error: error.message }));
    isAsking = false;
    asked.text === area.value ? onchecked(preview) : check();
  }

  area.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) onsubmit();
    else if (event.key === "Tab" && !event.shiftKey) document.execCommand("insertText", false, /^\t/m.test(over) ? "\t" : "    ");
    else return;
    event.preventDefault();
  });

  return { element: area, reply, check: () => changed() };
}
