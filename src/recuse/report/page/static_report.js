// The page of `--format html`: a report that was written into it, and nothing to decide.

import { fill, h } from "report/dom.js";
import { createLayout } from "report/layout.js";
import { createOverview } from "report/overview.js";
import { QUEUE_KEYS, createQueue } from "report/queue.js";

const { view, details } = JSON.parse(document.getElementById("data").textContent);
const screens = { overview: createOverview(), queue: createQueue({ detail: (item) => details[item.id] }) };
const layout = createLayout(screens, QUEUE_KEYS);

for (const each of [...Object.values(screens), layout]) each.update(view);
fill(layout.status, h("span", "Read-only"));
