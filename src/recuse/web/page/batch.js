// One decision for several findings, with what it drops in each: the members of a cause, or a group of similar findings.

import { place } from "report/causes.js";
import { code, rowsOrRemark, strike } from "report/code.js";
import { button, counted, fill, h, pressKey, prose } from "report/dom.js";
import { createStanding, keyFor, labelFor, markChosen, reasonField } from "web/choices.js";
import { leftOut } from "web/kept.js";
import { previewSummary, objections, otherwise } from "web/preview_text.js";
import { TEXT_CHOICES } from "web/previews.js";

/** The footer of a cause in the queue. Its members go below the example. */
export function createCause(entry, findingView, deciding) {
  const { rows, footer, untick, keys } = createGroup(entry.id, entry.members, deciding);
  findingView.append(h("section.members", h("h3", `${counted(rows.length, "finding")} with this cause`, untick), rows.map((row) => row.element)));
  return { element: footer, key: (name) => pressKey(keys, name) };
}

/** The screen for similar findings. It has those of the group that the queue's filter lets through. */
export function createBatch(deciding) {
  const element = h(".batch");
  const leave = () => (location.hash = "queue");
  let [keys, group, drawn] = [{}, null, ""];

  function draw() {
    const members = deciding.store.view().items.filter((item) => item.state === "open" && item.group?.id === group && deciding.fits(item));
    if (!members.length) return leave();
    if (drawn === (drawn = members.map((item) => item.id + item.stamp).join())) return;
    const { rows, footer, untick, keys: own } = createGroup(group, members, deciding, leave);
    let at = -1;

    function step(by) {
      at = Math.min(Math.max(at + by, 0), rows.length - 1);
      rows.forEach((row, n) => row.element.classList.toggle("current", n === at));
      rows[at].element.scrollIntoView({ block: "nearest" });
    }

    keys = { ...own, Escape: leave, j: () => step(1), k: () => step(-1), " ": () => rows[at]?.box.click() };
    fill(element,
      h(".scroll", h(".page",
        h("header.verdict",
          h("div", h("h2", `Decide ${counted(members.length, "similar finding")} together`), h("p", prose(members[0].group.label))),
          h(".actions", untick, button("Back", "Esc", leave))),
        rows.map((row) => row.element))),
      footer);
  }

  return {
    element,
    show(id) {
      [group, drawn] = [id, ""];
      draw();
    },
    update: () => element.isConnected && draw(),
    key: (name) => pressKey(keys, name),
  };
}

function createGroup(id, members, { store, previews }, onsent = () => {}) {
  const view = store.view();
  const offered = members[0].choices.filter((choice) => choice !== "edit" && members.every((item) => item.choices.includes(choice)));
  const [why, record, tally, standing] = [reasonField(id), button("", "", submit, { class: "primary" }), h("p.made"), createStanding()];
  const rows = members.map((item) => createRow(item, previews, count));
  const buttons = offered.map((choice) =>
    h("button.choice", { type: "button", "data-choice": choice, onclick: () => choose(choice) }, h("kbd", keyFor(choice)), h("b", labelFor(choice, members[0]))));
  const ticked = () => rows.filter((row) => row.box.checked);
  const dropping = members.every((item) => item.drops) ? [] : rows.filter((row) => row.item.drops); // else the group names them
  let chosen = null;

  function choose(choice) {
    if ([chosen, choice].includes("suggestion")) for (const row of dropping) row.box.checked = choice !== "suggestion" && !leftOut.get(row.item.id);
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
    const spared = new Set(rows.filter((row) => !row.box.checked).map((row) => row.item.file));
    standing.offer(ticked().some((row) => spared.has(row.item.file)) ? null : chosen, ticked().map((row) => row.item));
    fill(record, `Record ${ticked().length}`, h("kbd", "↵"));
    fill(tally, TEXT_CHOICES.includes(chosen) && (left ? h("span.faint", `Checking, ${left} to go`) : previewSummary(failed ?? { objections: found })),
      out > 0 && h("span.faint", ` ${out} left out, to keep an edit. Tick to drop it.`));
  }

  function submit() {
    if (record.disabled) return;
    if (view.reasoned.includes(chosen) && !why.value.trim()) return why.focus();
    const replies = ticked().map(({ item, preview }) => ({ finding: item.id, choice: chosen, why: why.value, shown: preview.shown, standing: standing.isTicked() }));
    record.disabled = true;
    store.post("answer", ticked().map((row) => row.item), replies);
    onsent();
  }

  function untickDrops() {
    for (const row of ticked()) if (row.preview?.error || row.preview?.objections.some((each) => each.blocks)) row.box.click();
  }

  previews.watch(() => record.isConnected && (rows.forEach((row) => row.choose(chosen)), count()));
  why.addEventListener("keydown", (event) => event.key === "Enter" && submit());
  choose(null);
  return {
    rows,
    untick: offered.some((choice) => TEXT_CHOICES.includes(choice)) && button("Leave out those that drop edits", "d", untickDrops),
    footer: h("footer.choices", standing.element, h(".line", h(".options", buttons), tally, h(".finish", why, record))),
    keys: { ...Object.fromEntries(offered.map((choice) => [keyFor(choice), () => choose(choice)])), Enter: submit, w: () => why.focus(), d: untickDrops },
  };
}

/** One finding of the group. Its code is fetched when it comes near the screen. */
function createRow(item, previews, onchange) {
  const box = h("input", { type: "checkbox", checked: !leftOut.get(item.id), onchange: () => (leftOut.set(item.id, !box.checked), onchange()) });
  const [said, versions, found] = [h("span.said"), h(".versions"), h(".outcome")];
  const title = h("label", box, place(item), h("span.entity", item.rule === "conflict" ? item.entity : item.title), said, h("a.button.quiet", { href: `#queue/${item.id}` }, "Open"));
  const row = { item, box, element: h("section.member", title, versions, found), preview: null, choose };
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
      const rows = rowsOrRemark(detail, name, detail.code[name]?.filter((each) => each.kind !== "context" && !each.far));
      return h(`.pane.${name}`, h("h3", labelFor(name)), Array.isArray(rows) ? code(rows) : typeof rows === "string" ? h(".nothing", rows) : rows);
    }));
    draw();
  }, { scrollMargin: "600px" });
  watcher.observe(row.element);
  return row;
}
