// Builds elements. A string always becomes a text node, so a label can never become markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export const h = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const number = (value) => value.toLocaleString("en");
export const counted = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
export const muted = (text) => text && h("p", { class: "muted" }, text);
export const problem = (text) => h("p", { class: "problem", role: "alert" }, text);
export const card = (heading, ...children) => h("section", { class: "card" }, h("h2", {}, heading), children);

export function table(headers, rows, kind = "") {
  const head = h("tr", {}, headers.map((name) => h("th", { scope: "col" }, name)));
  const body = rows.map((row) => h("tr", {}, row.map((cell) => h("td", {}, cell))));
  return h("div", { class: `scroll ${kind}`, tabindex: 0 }, h("table", {}, h("thead", {}, head), h("tbody", {}, body)));
}

// The server counts a span in code points, where JavaScript counts UTF-16 units.
export function marked(text, spans, mark) {
  const characters = [...text];
  const parts = [];
  let at = 0;
  for (const own of spans.filter(({ span }) => span).sort((a, b) => a.span[0] - b.span[0])) {
    const [start, stop] = own.span;
    if (start < at) continue;
    parts.push(characters.slice(at, start).join(""), mark(characters.slice(start, stop).join(""), own));
    at = stop;
  }
  return [...parts, characters.slice(at).join("")];
}
