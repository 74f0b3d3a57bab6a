// The page of `recuse ui`: the report's own screens, with decisions and the wizard added.

import { fill } from "../../report/page/dom.js";
import { createFrame } from "../../report/page/frame.js";
import { createOverview } from "../../report/page/overview.js";
import { QUEUE_KEYS, createQueue } from "../../report/page/queue.js";
import { createBatch } from "./batch.js";
import { createChoices, createRecord } from "./choices.js";
import { createPreviews } from "./previews.js";
import { actions, finish, notices, runs, statusLine, wording } from "./status.js";
import { createStore } from "./store.js";
import { createWizard } from "./wizard.js";

const KEYS = [
  ...QUEUE_KEYS,
  ["o t p", "Choose ours, theirs or what is proposed"],
  ["e", "Edit, starting from what is chosen"],
  ["a r", "Accept or approve; reject"],
  ["w", "Say why"],
  ["Enter", "Record the choice"],
  ["u", "Take back this decision, or your last"],
  ["g", "Group like cases"],
  ["b", "Decide like cases together"],
];

const made = []; // the findings of each answer given in this page, for `u`
let [shown, noticed, isSetUp] = [null, "", false];

const store = createStore(draw);
const previews = createPreviews(store);
const deciding = {
  previews,
  reopen: (item) => screens.queue.show(item.id),
  store: {
    ...store,
    post(act, items, replies) {
      made.push(items.map((item) => item.id));
      store.post(act, items, replies);
    },
  },
};

/** Only in a merge is a decision's stamp known before it is recorded. */
const canTakeBack = (item) => item.choices && (store.view().kind === "merge" || !item.pending);

function takeBack(items) {
  store.post("take back", items);
  location.hash = `queue/${items[0].id}`;
}

function takeBackLast() {
  const ids = made.pop() ?? [];
  const items = store.view().items.filter((item) => item.decision && canTakeBack(item) && ids.includes(item.id));
  if (items.length) takeBack(items);
}

const screens = {
  overview: createOverview((view) => ({ actions: actions(view, store), cards: runs(view) })),
  queue: createQueue({
    detail: previews.detail,
    expect: previews.expect,
    empty: () => finish(store.view(), store),
    key: (name) => name === "u" && (takeBackLast(), true),
    footer(item, detail, sheet) {
      if (!item.choices) return null;
      if (item.decision) return createRecord(item, detail, sheet, canTakeBack(item) && (() => takeBack([item])));
      return createChoices(item, detail, sheet, deciding);
    },
  }),
  batch: createBatch(deciding),
  setup: createWizard(() => (isSetUp = true)),
};
const frame = createFrame(screens, KEYS);

function draw(view, activity) {
  if (view && view !== shown) {
    previews.refresh();
    const worded = { ...(shown = view), ...wording(view) };
    for (const each of [screens.overview, screens.queue, frame]) each.update(worded);
  }
  if (isSetUp && location.hash === "#setup") activity = { ...activity, trouble: "" }; // `recuse init` ends there
  fill(frame.status, view?.run || activity.doing ? statusLine(activity) : "");
  const notice = JSON.stringify([activity.trouble, activity.trouble && activity.unsent, activity.refused]);
  if (notice !== noticed) fill(frame.notices, notices(activity, store));
  noticed = notice;
}

store.start();
