// One decision for a group of similar findings, with what it drops in each.

import { code, rowsOrRemark, strike } from "report/code.js";
import { button, counted, fill, h, path, pressKey, prose } from "report/dom.js";
import { keyFor, labelFor, markChosen } from "web/choices.js";
import { previewSummary, objections, otherwise } from "web/preview_text.js";
import { TEXT_CHOICES } from "web/previews.js";

export function createBatch({ store, previews }) {
  const element = h(".batch");
  let keys = {};

  function show(group) {
    const view = store.view();
    const members = view.items.filter((item) => item.state === "open" && item.group?.id === group);
    const leave = () => (location.hash = "queue");
    if (!members.length) return leave();
    const offered = members[0].choices.filter((choice) => choice !== "edit");
    const [why, record, tally] = [h("input", { "aria-label": "Why" }), button("", "", submit, { class: "primary" }), h("p.made")];
    const rows = members.map((item) => createRow(item, previews, count));
    const buttons = offered.map((choice) =>
      h("button.choice", { type: "button", "data-choice": choice, onclick: () => choose(choice) }, h("kbd", keyFor(choice)), h("b", labelFor(choice))));
    const ticked = () => rows.filter((row) => row.box.checked);
    const dropping = members.every((item) => item.drops) ? [] : rows.filter((row) => row.item.drops); // else the group names them
    let [chosen, at] = [null, -1];

    function choose(choice) {
      if ([chosen, choice].includes("suggestion")) for (const row of dropping) row.box.checked = choice !== "suggestion";
      chosen = choice;
      previews.clear();
      markChosen(buttons, why, choice, view);
      for (const row of rows) row.choose(choice);
      count();
    }

    function count() {
      const left = ticked().filter((row) => !row.preview).length;
      const found = ticked().flatMap((row) => row.preview?.objections ?? []);
      const failed = ticked().find((row) => row.preview?.error)?.preview;
      const out = chosen === "suggestion" ? dropping.filter((row) => !row.box.checked).length : 0;
      record.disabled = !chosen || left > 0 || !ticked().length;
      fill(record, `Record ${ticked().length}`, h("kbd", "↵"));
      fill(tally, TEXT_CHOICES.includes(chosen) && (left ? h("span.faint", `Checking, ${left} to go`) : previewSummary(failed ?? { objections: found })),
        out > 0 && h("span.faint", ` ${out} left out, to keep an edit. Tick to drop it.`));
    }

    function submit() {
      if (record.disabled) return;
      if (view.reasoned.includes(chosen) && !why.value.trim()) return why.focus();
      const replies = ticked().map(({ item, preview }) => ({ finding: item.id, choice: chosen, why: why.value, shown: preview.shown }));
      store.post("answer", ticked().map((row) => row.item), replies);
      record.disabled = true;
      leave();
    }

    function step(by) {
      at = Math.min(Math.max(at + by, 0), rows.length - 1);
      rows.forEach((row, n) => row.element.classList.toggle("current", n === at));
      rows[at].element.scrollIntoView({ block: "nearest" });
    }

    function untickDrops() {
      for (const row of rows) if (row.preview?.error || row.preview?.objections.some((each) => each.blocks)) row.box.checked = false;
      count();
    }

    previews.watch(() => element.isConnected && rows.forEach((row) => row.refresh()));
    why.addEventListener("keydown", (event) => event.key === "Enter" && submit());
    keys = {
      ...Object.fromEntries(offered.map((choice) => [keyFor(choice), () => choose(choice)])),
      Enter: submit,
      Escape: leave,
      w: () => why.focus(),
      j: () => step(1),
      k: () => step(-1),
      " ": () => rows[at]?.box.click(),
      d: untickDrops,
    };
    fill(element,
      h(".scroll", h(".page",
        h("header.verdict",
          h("div", h("h2", `Decide ${counted(members.length, "like case")} together`), h("p", prose(members[0].group.label))),
          h(".actions", offered.some((choice) => TEXT_CHOICES.includes(choice)) && button("Leave out those that drop edits", "d", untickDrops), button("Back", "Esc", leave))),
        rows.map((row) => row.element))),
      h("footer.choices", h(".line", h(".options", buttons), tally, h(".finish", why, record))));
    choose(null);
  }

  return { element, show, key: (name) => pressKey(keys, name) };
}

/** One finding of the group. Its code is fetched when it comes near the screen. */
function createRow(item, previews, onchange) {
  const box = h("input", { type: "checkbox", checked: true, onchange });
  const [said, versions, found] = [h("span"), h(".versions"), h(".outcome")];
  const title = h("label", box, path(item.file), h("span.faint", `:${item.line}`), h("span.entity", item.rule === "conflict" ? item.entity : item.title), said);
  const row = { item, box, element: h("section.member", title, versions, found), preview: null, choose, refresh };
  let chosen = null;

  function choose(choice) {
    chosen = choice;
    row.preview = choice && !TEXT_CHOICES.includes(choice) ? { objections: [] } : null;
    draw();
    refresh();
  }

  function refresh() {
    const choice = chosen;
    if (!TEXT_CHOICES.includes(choice)) return;
    previews.preview(item, choice).then((preview) => {
      if (chosen !== choice) return;
      row.preview = preview;
      draw();
      onchange();
    });
  }

  function draw() {
    const all = row.preview?.objections ?? [];
    fill(said, row.preview && TEXT_CHOICES.includes(chosen) && previewSummary(row.preview));
    fill(found, objections(all, strike(versions, all)), otherwise(row.preview ?? {}));
  }

  const watcher = new IntersectionObserver(async ([entry]) => {
    if (!entry.isIntersecting) return;
    watcher.disconnect();
    const detail = await previews.detail(item);
    const names = ["ours", "theirs", "evidence", "suggestion"].filter((name) => name in detail.code);
    fill(versions, names.map((name) => {
      const rows = rowsOrRemark(detail, name, detail.code[name]?.filter((each) => each.kind !== "context"));
      return h(`.pane.${name}`, h("h3", labelFor(name)), Array.isArray(rows) ? code(rows) : h(".nothing", rows));
    }));
    draw();
  }, { scrollMargin: "600px" });
  watcher.observe(row.element);
  return row;
}
