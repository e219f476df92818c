import { reviewer, signIn } from "./api.js";
import { byId, showProblem } from "./dom.js";
import { refreshOverview } from "./overview.js";
import { refreshQueue } from "./queue.js";

const QUEUE_MS = 2000;
const OVERVIEW_MS = 15000;
// The page then stops renewing its hold on its items, and others get them.
const AWAY_MS = 10 * 60 * 1000;

let timer;
let lastInput = Date.now();
let failing = false;

async function refresh() {
  const overview = location.hash === "#overview";
  byId("overview-view").hidden = !overview;
  byId("queue-view").hidden = overview;
  document.querySelectorAll("nav a").forEach((link, index) => link.classList.toggle("here", overview === index > 0));
  const away = document.hidden || (byId("items").children.length && Date.now() - lastInput > AWAY_MS);
  try {
    if (overview) await refreshOverview();
    else if (!away) await refreshQueue();
    if (failing) showProblem("");
    failing = false;
  } catch (error) {
    showProblem(`Not up to date: ${error.message}`);
    failing = true;
  }
  clearTimeout(timer);
  timer = setTimeout(refresh, overview ? OVERVIEW_MS : QUEUE_MS);
}

if (!reviewer()) await signIn();
byId("who").textContent = reviewer();
byId("who").addEventListener("click", () => signIn());
byId("hours").addEventListener("change", refresh);
addEventListener("hashchange", refresh);
for (const kind of ["keydown", "pointermove"]) addEventListener(kind, () => (lastInput = Date.now()));
refresh();
