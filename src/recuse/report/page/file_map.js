// The tree in one picture: a square for each changed file, by folder, with the collisions first.

import { counted, h, number } from "report/dom.js";

const STATES = {
  open: "for a person",
  settled: "settled",
  git: "merged by git",
  ours: "only ours",
  theirs: "only theirs",
};
const SQUARES = 2500; // beyond that, one square stands for several files that one side changed
const FOLDERS = 36;
const SMALL = 8; // files

export function fileMap(view) {
  const files = Object.entries(view.files).map(([file, state]) => ({ file, state }));
  const scale = Math.ceil(files.length / SQUARES);
  const first = new Map(view.items.toReversed().filter((item) => item.state === "open").map((item) => [item.file, item.id]));
  const weight = ([, own]) => own.filter(isState("open")).length + own.length / (files.length + 1);
  const all = [...folders(files, 1, Math.max(files.length / 6, 40))].sort((a, b) => weight(b) - weight(a));
  const rest = all.splice(FOLDERS);
  if (rest.length) all.push([counted(rest.length, "more folder"), rest.flatMap(([, own]) => own)]);

  const square = ({ file, state }) =>
    h(first.has(file) ? "a" : "i", { class: state, title: `${file}: ${STATES[state]}`, href: first.has(file) && `#queue/${first.get(file)}`, tabindex: -1 });
  const block = ([name, own]) => {
    const squares = Object.keys(STATES).flatMap((state) =>
      own.filter(isState(state)).filter((_, n) => !["ours", "theirs"].includes(state) || n % scale === 0));
    return h("figure", h("figcaption", { title: name }, name), h(".squares", squares.map(square)));
  };
  return [
    h(".map", all.map(block)),
    h(".legend",
      Object.entries(STATES).filter(([state]) => files.some(isState(state))).map(([state, label]) =>
        h("span", h(`i.${state}`), h("b", number(files.filter(isState(state)).length)), label)),
      scale > 1 && h("span", `A square of one side stands for up to ${scale} files`)),
  ];
}

const isState = (state) => (each) => each.state === state;

/** Pairs of a folder and its files. A folder with more than its share is shown by its parts, of which the small ones stay together. */
function* folders(files, depth, share) {
  const folderOf = ({ file }, length) => `${file.split("/").slice(0, -1).slice(0, length).join("/")}/`;
  const left = [];
  for (const [name, own] of Map.groupBy(files, (each) => folderOf(each, depth))) {
    if (depth > 1 && (own.length < SMALL || name === folderOf(own[0], depth - 1))) left.push(...own);
    else if (own.length > share && depth < 5) yield* folders(own, depth + 1, share);
    else yield [name, own];
  }
  if (left.length) yield [folderOf(left[0], depth - 1), left];
}
