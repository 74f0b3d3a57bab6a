// The page of `--format html`: a report that was written into it, and nothing to decide.

import { fill, h } from "./dom.js";
import { createFrame } from "./frame.js";
import { createOverview } from "./overview.js";
import { QUEUE_KEYS, createQueue } from "./queue.js";

const { view, details } = JSON.parse(document.getElementById("data").textContent);
const screens = { overview: createOverview(), queue: createQueue({ detail: (item) => details[item.id] }) };
const frame = createFrame(screens, QUEUE_KEYS);

for (const each of [...Object.values(screens), frame]) each.update(view);
fill(frame.status, h("span", "Read-only"));
