// Shows the view that the address names.

import { browseView } from "./browse.js";
import { counted, problem } from "./dom.js";
import { get, newest } from "./server.js";
import { sparqlView } from "./sparql.js";
import { tryView } from "./try.js";

const views = new Map(Object.entries({ try: tryView, browse: browseView, sparql: sparqlView }));
const main = document.querySelector("main");

const show = newest(async () => {
  const [, wanted, fields] = location.hash.match(/^#\/(\w*)\??(.*)/) ?? [];
  const name = views.has(wanted) ? wanted : "try";
  for (const tab of document.querySelectorAll("nav a[href^='#/']")) {
    tab.ariaCurrent = tab.hash === `#/${name}` ? "page" : null;
  }
  try {
    const info = await get("info");
    const sizes = [counted(info.listings, "listing"), counted(info.nodes, "value"), `version ${info.version}`];
    document.querySelector("#summary").textContent = sizes.join(" · ");
    main.replaceChildren(...(await views.get(name)(Object.fromEntries(new URLSearchParams(fields)), info)));
  } catch (error) {
    main.replaceChildren(problem(error.message));
  }
  (main.querySelector("[autofocus]") ?? main).focus({ preventScroll: true });
  scrollTo(0, 0);
});

addEventListener("hashchange", show);
show();
