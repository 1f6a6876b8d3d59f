// Answers a title or a query as it is typed.

import { card, counted, h, marked, muted, problem, table } from "./dom.js";
import { get, link, newest, remember } from "./server.js";

export function tryView(fields, info) {
  const text = h("input", {
    id: "text", class: "large", value: fields.text, maxlength: 2000, autofocus: "", autocomplete: "off",
    spellcheck: "false", placeholder: "Type a listing's title, or a shopper's search",
  });
  const names = info.by_category.map(({ name }) => h("option", { selected: name === fields.category }, name));
  const category = h("select", { "aria-label": "Category" }, h("option", { value: "" }, "Any category"), names);
  const results = h("div", { id: "results" });

  const update = newest(async () => {
    const asked = { text: text.value, category: category.value };
    try {
      const parts = asked.text.trim() ? answers(await get("preview", asked)) : [await invitation()];
      const wasOpen = [...results.querySelectorAll("details")].map((own) => own.open);
      results.replaceChildren(...parts);
      results.querySelectorAll("details").forEach((own, at) => (own.open = wasOpen[at]));
    } catch (error) {
      results.replaceChildren(problem(error.message));
    }
  });
  const oninput = () => {
    remember("try", { text: text.value, category: category.value });
    update();
  };
  update();
  const label = h("label", { for: "text" }, "Title or search");
  const onsubmit = (event) => event.preventDefault();
  return [h("form", { oninput, onsubmit }, label, h("div", { class: "row" }, text, category)), results];
}

// Follows the commonest entries down to a value, and offers some of its titles.
async function invitation() {
  let page = await get("browse");
  while (page.entries.length) page = await get("browse", { iri: page.entries[0].iri });
  const titles = page.titles.slice(0, 4).map((text) => h("li", {}, h("a", { href: link("try", { text }) }, text)));
  return card("Or start from a listing", h("ul", { class: "lines" }, titles));
}

function answers({ context, extract, title, rewrite }) {
  if (context.error) return [problem(context.error)];
  const mark = (words, { aspect, iri }) =>
    h("a", { href: link("browse", { iri }) }, h("mark", {}, words, h("small", {}, aspect)));
  const category = context.category && h("span", { class: "tag" }, context.category);
  const prompts = Object.entries({ extract, title, rewrite }).filter(([, answer]) => answer.prompt);
  return [
    h("p", { class: "linked" }, marked(context.input, context.linked, mark), " ", category),
    card("Item specifics", facts(extract)),
    h("div", { class: "columns" }, card("Titles", titles(title)), card("Other searches", rewrites(rewrite))),
    folded("Context", h("pre", {}, context.text || context.note)),
    folded("Prompts", prompts.map(([task, { prompt }]) => [h("h3", {}, task), h("pre", {}, prompt)])),
  ];
}

const folded = (heading, content) => h("details", { class: "card" }, h("summary", {}, heading), content);

function facts(answer) {
  if (!answer.facts?.length) return muted(answer.error ?? answer.note);
  const rows = answer.facts.map(({ aspect, value, source, confidence, evidence }) => [
    aspect,
    h("strong", {}, value),
    h("span", { class: `tag ${source}` }, source),
    [h("meter", { value: confidence, "aria-hidden": "true" }), `${Math.min(Math.round(100 * confidence), 99)}%`],
    h("span", { class: "muted" }, evidence),
  ]);
  return table(["Aspect", "Value", "Source", "Confidence", "Evidence"], rows, "facts");
}

function titles(answer) {
  if (!answer.title) return muted(answer.error ?? answer.note);
  const guess = (words, { alternatives }) =>
    h("u", { title: alternatives.length ? `Or ${alternatives.join(", ")}` : "A guess" }, words);
  const drafts = [answer, ...answer.others];
  return [
    h("ul", { class: "lines" }, drafts.map(({ title, guessed }) => h("li", {}, marked(title, guessed, guess)))),
    drafts.some(({ guessed }) => guessed.length) && muted("Underlined details are guesses."),
  ];
}

function rewrites(answer) {
  if (!answer.details?.length) return muted(answer.error ?? answer.note);
  const line = ({ query, stock }) =>
    h("li", {}, h("a", { href: link("try", { text: query, category: answer.category }) }, query),
      h("span", { class: "aside" }, counted(stock, "listing")));
  return h("ul", { class: "lines" }, answer.details.map(line));
}
