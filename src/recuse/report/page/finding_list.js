// The list beside the queue: the questions of one state, the likeliest accident first, or grouped by similarity.

import { byCause, holds } from "report/causes.js";
import { button, fill, h, number, path, prose } from "report/dom.js";

const STATES = { open: "Open", decided: "Decided", advisory: "Advisory" };

/** `source` is that of the queue. */
export function createFindingList(onchange, { isLeftOut = () => false, tools } = {}) {
  const filter = h("input", { type: "search", placeholder: "Filter", "aria-label": "Filter", oninput: changed });
  const [tabs, rows] = [h(".segments"), h(".rows")];
  const grouping = button("Similar findings", "g", regroup, { class: "quiet" });
  const ranks = new Map(); // a file or a cause keeps its place, though its risk falls with each decision
  const links = new Map();
  let sections = new Map();
  let [items, shown, state, wantsSimilarity, bySimilarity, selected] = [[], [], "open", false, false, null];

  filter.addEventListener("keydown", (event) => {
    if (event.key === "Enter") filter.blur();
    if (event.key !== "Escape") return;
    filter.value = "";
    changed();
  });

  /** Where a section stands: at the first of its findings, as they were first listed. */
  function rank(entry) {
    if (!ranks.has(sectionOf(entry))) ranks.set(sectionOf(entry), items.findIndex((item) => holds(entry, item.id)));
    return ranks.get(sectionOf(entry));
  }

  function changed() {
    draw();
    onchange();
  }

  function regroup() {
    wantsSimilarity = !wantsSimilarity;
    changed();
  }

  const sectionOf = (entry) => (entry.members ? `/${entry.cause}` : entry.file);
  const isIn = (item, name) => item.state === name || (name === "decided" && Boolean(item.earlier));

  function fits(item) {
    const text = [item.file, item.rule, item.title, item.entity, item.suggested, item.id].join(" ").toLowerCase();
    return filter.value.toLowerCase().split(/\s+/).every((word) => text.includes(word));
  }

  function draw() {
    const wanted = items.filter((item) => isIn(item, state) && fits(item));
    const entries = state === "open" ? byCause(wanted, isLeftOut) : wanted;
    for (const entry of entries) rank(entry);
    const byFile = entries.sort((a, b) => a.whole - b.whole || rank(a) - rank(b) || a.line - b.line);
    bySimilarity = wantsSimilarity && state === "open";
    const groups = [...Map.groupBy(byFile, (item) => (bySimilarity && !item.members ? item.group?.id : !item.whole && sectionOf(item))).values()];
    if (bySimilarity) groups.sort((a, b) => !a[0].group - !b[0].group || b.length - a.length);
    shown = groups.flat();
    drawRows(groups);
    fill(tabs, Object.entries(STATES).map(([name, label]) =>
      button([label, h("span.count", number(name === "open" ? byCause(items.filter((item) => isIn(item, name)), isLeftOut).length : items.filter((item) => isIn(item, name)).length))], "", () => {
        state = name;
        changed();
      }, { "aria-pressed": String(name === state) })));
    grouping.hidden = !bySimilarity && !shown.some((item) => item.group);
    grouping.setAttribute("aria-pressed", bySimilarity);
    links.get(selected)?.setAttribute("aria-current", "true");
  }

  /** Draw the sections that changed. One decision changes one of hundreds, so the others stay in the page. */
  function drawRows(groups) {
    const before = sections;
    sections = new Map(groups.map((group) => {
      const signature = bySimilarity + state + group.map((item) => [item.id, item.line, item.state, item.stamp, item.pending, item.group?.id, item.members?.length]).join();
      return [signature, before.get(signature) ?? h("section", heading(group), group.map(link))];
    }));
    for (const [signature, section] of before) if (!sections.has(signature)) section.remove();
    [...sections.values()].forEach((section, n) => rows.children[n] === section || rows.insertBefore(section, rows.children[n] ?? null));
  }

  function heading([first, ...others]) {
    if (first.members) return h("h3", h("span", "One cause"), h("span.count", first.members.length));
    const byPlace = first.whole ? h("span", "The work as a whole") : path(first.file);
    return h("h3", bySimilarity ? h("span", prose(first.group?.label ?? "Unlike any other")) : byPlace, h("span.count", others.length + 1));
  }

  function link(item) {
    const made = item.decision ?? (state === "decided" && item.earlier);
    const remark = made ? made.choice : item.rule === "conflict" ? item.suggested : item.claimed ? item.status : item.rule;
    const what = bySimilarity && !item.members ? path(item.file) : item.glimpse && !item.members ? h("code", item.entity || item.glimpse) : h("span", prose(item.title));
    const element = h("a", { href: `#queue/${item.id}`, tabindex: -1, class: item.pending ? "pending" : item.members && "cause" },
      h("span.n", !item.whole && !item.members && item.line), what, remark && h("span.remark", remark));
    links.set(item.id, element);
    return element;
  }

  return {
    element: h("aside", h("header", tabs, h(".tools", filter, grouping)), rows, tools && h("footer", tools)),
    filter,
    fits,
    regroup,
    shown: () => shown,
    state: () => state,
    update(next) {
      items = next;
      draw();
    },
    nextState() {
      const names = Object.keys(STATES);
      state = names[(names.indexOf(state) + 1) % names.length];
      changed();
    },
    select(item) {
      const entryOf = () => shown.find((each) => holds(each, item.members?.[0].id ?? item.id));
      if (item && !entryOf()) {
        [state, filter.value] = [item.state, ""];
        draw();
      }
      links.get(selected)?.removeAttribute("aria-current");
      selected = item && entryOf()?.id;
      links.get(selected)?.setAttribute("aria-current", "true");
      links.get(selected)?.scrollIntoView({ block: "nearest" });
    },
  };
}
