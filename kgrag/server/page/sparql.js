// An editor for queries, and their results as a table.

import { counted, h, muted, problem, table } from "./dom.js";
import { call, get, link, remember } from "./server.js";

const MOST_SHOWN = 1000;

export async function sparqlView(fields, info) {
  const examples = await get("examples");
  const editor = h("textarea", { id: "query", rows: 13, wrap: "off", spellcheck: "false", autofocus: "" });
  editor.value = fields.query ?? examples[0].query;
  const results = h("section", { id: "results", class: "card" });
  let latest;

  async function run(event) {
    event?.preventDefault();
    if (event) remember("sparql", { query: editor.value });
    results.replaceChildren(muted("Running…"));
    const own = (latest = answer(editor.value, info.settings.base_iri).catch((error) => problem(error.message)));
    const shown = await own;
    if (own === latest) results.replaceChildren(h("div", {}, shown));
  }
  const onchange = (event) => {
    editor.value = examples[event.target.value].query;
    run(event);
  };
  const onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && run(event);
  const choices = examples.map(({ question }, at) => h("option", { value: at }, question));
  const first = h("option", { disabled: "", selected: "" }, "Start from an example…");
  run();
  return [
    h("form", { onsubmit: run, onkeydown },
      h("label", { for: "query" }, "Query"),
      editor,
      h("div", { class: "row" },
        h("button", { class: "primary", title: "Ctrl+Enter" }, "Run"),
        h("select", { "aria-label": "Examples", onchange }, first, choices))),
    results,
  ];
}

async function answer(body, base) {
  const headers = { "Content-Type": "application/sparql-query", Accept: "application/sparql-results+json, text/turtle" };
  const response = await call("sparql", { method: "POST", headers, body });
  if (response.headers.get("Content-Type").startsWith("text/turtle")) {
    const turtle = await response.text();
    return [download("results.ttl", () => turtle), h("pre", {}, turtle.split("\n", MOST_SHOWN).join("\n")),
      turtle.split("\n").length > MOST_SHOWN && muted("The download has the rest.")];
  }
  const { head, results, boolean } = await response.json();
  if (!results) return h("p", {}, String(boolean));
  const rows = results.bindings.map((row) => head.vars.map((name) => row[name]));
  const cell = (term) =>
    term?.type === "uri" && term.value.startsWith(base) && !term.value.startsWith(`${base}edge/`)
      ? h("a", { href: link("browse", { iri: term.value }) }, term.value.slice(base.length))
      : term?.value;
  const size = counted(rows.length, "row") + (rows.length > MOST_SHOWN ? `, of which ${MOST_SHOWN} are shown` : "");
  return [
    h("div", { class: "row spread" }, muted(size), download("results.csv", () => csv(head.vars, rows))),
    table(head.vars, rows.slice(0, MOST_SHOWN).map((row) => row.map(cell))),
  ];
}

// A spreadsheet would run a label such as "=1+1", so it gets the apostrophe that marks text.
function csv(names, rows) {
  const inert = (text) => (/^\s*[-+=@]/.test(text) && !/^-[\d.]+$/.test(text) ? `'${text}` : text);
  const line = (cells) => cells.map((text) => `"${inert(text).replaceAll('"', '""')}"`).join(",");
  return "\ufeff" + [names, ...rows.map((row) => row.map((term) => term?.value ?? ""))].map(line).join("\r\n");
}

function download(name, contents) {
  const onclick = () => h("a", { href: URL.createObjectURL(new Blob([contents()])), download: name }).click();
  return h("button", { type: "button", onclick }, `Download ${name}`);
}
