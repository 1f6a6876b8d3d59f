// Categories, their aspects, and their values.

import { card, counted, h, muted, number, problem, svg, table } from "./dom.js";
import { get, link, newest, remember } from "./server.js";

const LEVELS = ["Category", "Aspect", "Value"];
const to = ({ iri, label }) => h("a", { href: link("browse", { iri }) }, label);

export async function browseView({ iri, containing }) {
  const page = await get("browse", { iri, containing });
  const own = page.trail.at(-1);
  const above = own ? [{ label: "All categories" }, ...page.trail.slice(0, -1)] : [];
  return [
    h("p", { class: "trail" }, above.map((entry) => [to(entry), " / "])),
    h("h1", {}, own?.label ?? "All categories", " ", own && h("small", {}, counted(own.listings, "listing"))),
    ...(own ? [h("p", { class: "muted" }, h("code", {}, `<${own.iri}>`))] : []),
    ...(own?.aspect ? valueCards(page, own) : [listCard(page, iri, containing)]),
  ];
}

function listCard(page, iri, containing) {
  const list = h("div", {}, entries(page));
  const narrow = newest(async (text) => {
    const found = await get("browse", { iri, containing: text }).then(entries, (error) => problem(error.message));
    list.replaceChildren(h("div", {}, found));
  });
  const oninput = ({ target }) => {
    remember("browse", { iri, containing: target.value });
    narrow(target.value);
  };
  const filter = h("input", { type: "search", "aria-label": "Filter", placeholder: "Filter", value: containing, oninput });
  return h("section", { class: "card" }, filter, list);
}

function entries({ trail, entries, total }) {
  if (!total) return muted("Nothing here matches.");
  const bar = ({ listings }) => h("meter", { value: listings, max: entries[0].listings, "aria-hidden": "true" });
  return [
    table([LEVELS[trail.length], "Listings"], entries.map((own) => [to(own), [bar(own), number(own.listings)]]), "list"),
    total > entries.length && muted(`The commonest ${entries.length} of ${number(total)}. Filter to find the rest.`),
  ];
}

function valueCards({ spellings, neighbours, similar, titles }, value) {
  const lines = (items) => (items.length ? h("ul", { class: "lines" }, items.map((own) => h("li", {}, own))) : muted("None."));
  const cosine = (own) => [to(own), h("span", { class: "aside" }, own.weight.toFixed(2))];
  return [
    ...(spellings.length ? [muted(`Also spelled ${spellings.slice(0, 12).join(" · ")}`)] : []),
    card("What it goes with", neighbours.length ? drawing(value, neighbours) : muted("No other value.")),
    h("div", { class: "columns" },
      card("Similar values", lines(similar.map(cosine))),
      card("Sample listings", lines(titles.map((text) => h("a", { href: link("try", { text }) }, text))))),
  ];
}

// A fan: each neighbour has a line of its own, so labels never collide, however narrow the screen.
function drawing(value, neighbours) {
  const width = Math.min(document.querySelector("main").clientWidth - 66, 900);
  const [step, hub, rim] = [30, 16, width * (width < 500 ? 0.16 : 0.3)];
  const [height, aspects] = [neighbours.length * step, [...new Set(neighbours.map((own) => own.aspect))]];
  const spokes = neighbours.map(({ iri, label, aspect, weight }, at) => {
    const [y, share] = [(at + 0.5) * step, `${Math.round(100 * weight)}%`];
    const curve = `M${hub} ${height / 2}C${rim / 2} ${height / 2} ${rim / 2} ${y} ${rim} ${y}`;
    return svg("a", { href: link("browse", { iri }), class: `hue${aspects.indexOf(aspect) % 6}` },
      svg("title", {}, `${share} of the listings with ${value.label} have ${aspect} ${label}`),
      svg("path", { d: curve, "stroke-width": 1 + 9 * weight }),
      svg("circle", { cx: rim, cy: y, r: 6 }),
      svg("text", { x: rim + 48, y: y + 5, "text-anchor": "end", class: "faint" }, share),
      svg("text", { x: rim + 58, y: y + 5 }, label, svg("tspan", { dx: 8, class: "faint" }, aspect)));
  });
  const centre = svg("circle", { cx: hub, cy: height / 2, r: 14, class: "hub" }, svg("title", {}, value.label));
  return svg("svg", { class: "fan", height, role: "group", "aria-label": `Neighbours of ${value.label}` }, spokes, centre);
}
