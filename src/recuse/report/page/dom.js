// Every node of the page is made here, and data only ever becomes a text node or an attribute's value.

/** An element, from "tag.class.class", optional attributes and listeners, and children. */
export function h(name, ...rest) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag || "div");
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key === "style") Object.assign(element.style, value);
    else if (value || value === 0) element.setAttribute(key, value === true ? "" : value);
  }
  element.classList.add(...classes.filter(Boolean));
  return fill(element, rest);
}

/** Replace the element's children, which may be nested in lists. False, null and empty text stand for nothing. */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

export const number = (count) => count.toLocaleString("en");

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export const dateTime = (time) =>
  new Date(time).toLocaleString([], { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23" });

export const capitalize = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** "Ann <ann@example.com>" gives "Ann". */
export const withoutEmail = (who) => who.replace(/ <.*/, "");

/** Call the function that `keys` has for the key's name. Returns whether there is one. */
export function pressKey(keys, name, event) {
  keys[name]?.(event);
  return name in keys;
}

/** The nodes of a sentence whose `quoted` parts are code. */
export const prose = (text) => text.split(/`([^`\n]+)`/).map((part, n) => (n % 2 ? h("code", part) : part));

export function path(file) {
  const shown = file.replaceAll("\n", "\\n").replaceAll("\t", "\\t");
  const cut = shown.lastIndexOf("/") + 1;
  return h("span.path", { title: shown }, cut > 0 && h("span.folder", shown.slice(0, cut)), h("span.leaf", shown.slice(cut)));
}

export function button(label, key, onclick, attributes = {}) {
  return h("button", { type: "button", onclick, ...attributes }, label, key && h("kbd", key));
}

export const card = (title, ...body) => h("section.card", h("h2", title), body);

/** A table that shows its first rows, and the rest on request. */
export function table(heads, rows, shown = 10) {
  const row = (cells) => h("tr", cells.map((cell) => h("td", cell)));
  const body = h("tbody", rows.slice(0, shown).map(row));
  const more = button(`Show all ${number(rows.length)}`, "", () => {
    fill(body, rows.map(row));
    more.remove();
  }, { class: "more" });
  return [h("table", h("thead", h("tr", heads.map((head) => h("th", head)))), body), rows.length > shown && more];
}
