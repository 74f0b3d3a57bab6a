// The list beside the queue: the findings of one state, grouped by cause and file, or by similarity.

import { button, fill, h, number, path, prose } from "report/dom.js";

const STATES = { open: "Open", decided: "Decided", advisory: "Advisory" };

export function createFindingList(onchange) {
  const filter = h("input", { type: "search", placeholder: "Filter", "aria-label": "Filter", oninput: changed });
  const [tabs, rows] = [h(".segments"), h(".rows")];
  const grouping = button("Like cases", "g", regroup, { class: "quiet" });
  const ranks = new Map(); // a file or a cause keeps its place, though its risk falls with each decision
  const links = new Map();
  let [sections, causes] = [new Map(), new Map()];
  let [items, shown, state, wantsSimilarity, bySimilarity, selected] = [[], [], "open", false, false, null];

  filter.addEventListener("keydown", (event) => event.key === "Enter" && filter.blur());

  function changed() {
    draw();
    onchange();
  }

  function regroup() {
    wantsSimilarity = !wantsSimilarity;
    changed();
  }

  /** The section of an item: its cause if other open findings share that, and else its file. */
  const sectionOf = (item) => (item.state === "open" && causes.get(item.cause)?.length > 1 ? `/${item.cause}` : item.file);

  function draw() {
    const words = filter.value.toLowerCase().split(/\s+/);
    const fits = (item) => {
      const text = [item.file, item.rule, item.title, item.entity, item.suggested, item.id].join(" ").toLowerCase();
      return item.state === state && words.every((word) => text.includes(word));
    };
    const byFile = items.filter(fits).sort((a, b) => a.whole - b.whole || ranks.get(sectionOf(a)) - ranks.get(sectionOf(b)) || (sectionOf(a) === a.file ? a.line - b.line : 0));
    bySimilarity = wantsSimilarity && state === "open";
    const groups = [...Map.groupBy(byFile, (item) => (bySimilarity ? item.group?.id : !item.whole && sectionOf(item))).values()];
    if (bySimilarity) groups.sort((a, b) => !a[0].group - !b[0].group || b.length - a.length);
    shown = groups.flat();
    drawRows(groups);
    fill(tabs, Object.entries(STATES).map(([name, label]) =>
      button([label, h("span.count", number(items.filter((item) => item.state === name).length))], "", () => {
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
      const signature = bySimilarity + group.map((item) => [item.id, item.line, item.state, item.stamp, item.pending, item.group?.id, sectionOf(item)]).join();
      return [signature, before.get(signature) ?? h("section", heading(group), group.map(link))];
    }));
    for (const [signature, section] of before) if (!sections.has(signature)) section.remove();
    [...sections.values()].forEach((section, n) => rows.children[n] === section || rows.insertBefore(section, rows.children[n] ?? null));
  }

  function heading([first, ...others]) {
    const byPlace = first.whole ? h("span", "The work as a whole") : sectionOf(first) === first.file ? path(first.file) : h("span", "One cause: ", prose(first.title));
    const label = bySimilarity ? h("span", prose(first.group?.label ?? "Unlike any other")) : byPlace;
    return h("h3", label, h("span.count", others.length + 1));
  }

  function link(item) {
    const remark = item.decision?.choice ?? (item.rule === "conflict" ? item.suggested : item.claimed ? item.status : item.rule);
    const what = bySimilarity || sectionOf(item) !== item.file ? path(item.file) : item.glimpse ? h("code", item.entity || item.glimpse) : h("span", prose(item.title));
    const element = h("a", { href: `#queue/${item.id}`, tabindex: -1, class: item.pending && "pending" },
      h("span.n", !item.whole && item.line), what, remark && h("span.remark", remark));
    links.set(item.id, element);
    return element;
  }

  return {
    element: h("aside", h("header", tabs, h(".tools", filter, grouping)), rows),
    filter,
    regroup,
    shown: () => shown,
    state: () => state,
    update(next) {
      items = next;
      causes = Map.groupBy(items.filter((item) => item.state === "open"), (item) => item.cause);
      for (const section of items.map(sectionOf)) if (!ranks.has(section)) ranks.set(section, ranks.size);
      draw();
    },
    nextState() {
      const names = Object.keys(STATES);
      state = names[(names.indexOf(state) + 1) % names.length];
      changed();
    },
    select(item) {
      if (item && !shown.some((each) => each.id === item.id)) {
        [state, filter.value] = [item.state, ""];
        draw();
      }
      links.get(selected)?.removeAttribute("aria-current");
      selected = item?.id;
      links.get(selected)?.setAttribute("aria-current", "true");
      links.get(selected)?.scrollIntoView({ block: "nearest" });
    },
  };
}
