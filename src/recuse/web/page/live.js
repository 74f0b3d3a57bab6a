// The page of `recuse ui`: the report's own screens, with decisions and the wizard added.

import { button, fill, pressKey } from "report/dom.js";
import { createLayout } from "report/layout.js";
import { createOverview } from "report/overview.js";
import { QUEUE_KEYS, createQueue } from "report/queue.js";
import { createBatch, createCause } from "web/batch.js";
import { createChoices, createDecided } from "web/choices.js";
import { leftOut } from "web/kept.js";
import { createPatchesTab } from "web/patches_tab.js";
import { createPreviews } from "web/previews.js";
import { emptyQueue, recentRuns, runButtons, wording } from "web/run_summary.js";
import { notices, statusLine } from "web/status.js";
import { createStore } from "web/store.js";
import { createWizard } from "web/wizard.js";

const KEYS = [
  ...QUEUE_KEYS,
  ["o t p", "Choose ours, theirs or what is proposed"],
  ["h f", "Keep both, with ours or with theirs first"],
  ["m", "Port: take one side, and keep the other's edit open"],
  ["l", "Make a lockfile again"],
  ["e", "Edit, starting from what is chosen"],
  ["i", "Pick lines from each side"],
  ["d", "Leave out the members of a cause that drop edits"],
  ["c", "Check again"],
  ["a r", "Accept or approve; reject"],
  ["w", "Say why"],
  ["Enter", "Record the choice"],
  ["u", "Take back this decision, or your last"],
  ["g", "Group similar findings"],
  ["b", "Decide similar findings together"],
];

const answered = []; // the findings of each answer given in this page, for `u`
let [shown, noticed, isSetUp] = [null, "", false];

const store = createStore(draw);
const previews = createPreviews(store);
const deciding = {
  previews,
  takeBack,
  fits: (item) => screens.queue.fits(item),
  reopen: (item) => screens.queue.show(item.id),
  store: {
    ...store,
    post(act, items, replies) {
      answered.push(items.map((item) => item.id));
      store.post(act, items, replies);
    },
  },
};

/** Whether the decision can be taken back yet. Only in a merge is a decision's stamp known before it is recorded. */
const canTakeBack = (item) => item.choices && (store.view().kind === "merge" || !item.pending);

function takeBack(items) {
  store.post("take back", items);
  location.hash = `queue/${items[0].id}`;
}

function takeBackLast() {
  const ids = answered.pop() ?? [];
  const items = store.view().items.filter((item) => (item.decision || item.earlier) && canTakeBack(item) && ids.includes(item.id));
  if (items.length) takeBack(items);
}

const checkAgain = button("Check again", "c", () => store.post("resume"), { title: "After editing outside the page" });

const screens = {
  overview: createOverview((view) => ({ actions: runButtons(view, store), cards: recentRuns(view) })),
  queue: createQueue({
    detail: previews.detail,
    expect: previews.expect,
    empty: () => emptyQueue(store.view(), store),
    key: (name) => pressKey({ u: takeBackLast, c: () => checkAgain.hidden || checkAgain.click() }, name),
    isLeftOut: (item) => leftOut.get(item.id),
    tools: checkAgain,
    footer(item, detail, findingView) {
      if (!item.choices) return null;
      if (item.members) return createCause(item, findingView, deciding);
      if (item.decision) return createDecided(item, detail, findingView, canTakeBack(item) && (() => takeBack([item])));
      return createChoices(item, detail, findingView, deciding);
    },
  }),
  batch: createBatch(deciding),
  patches: createPatchesTab(),
  setup: createWizard(() => (isSetUp = true)),
};
const layout = createLayout(screens, KEYS);

function draw(view, activity) {
  if (view && view !== shown) {
    previews.refresh();
    const worded = { ...(shown = view), ...wording(view) };
    [checkAgain.hidden, checkAgain.disabled] = [view.kind !== "merge" || view.stage !== "open" || !view.items.some((item) => item.state === "open"), view.isBusy];
    for (const each of [screens.overview, screens.queue, screens.batch, layout]) each.update(worded);
  }
  if (isSetUp && location.hash === "#setup") activity = { ...activity, connectionError: "" }; // `recuse init` ends there
  fill(layout.status, view?.run || activity.doing ? statusLine(activity) : "");
  const notice = JSON.stringify([activity.connectionError, activity.connectionError && activity.unsent, activity.refused]);
  if (notice !== noticed) fill(layout.notices, notices(activity, store));
  noticed = notice;
}

store.start();
