// Starts the page, and keeps the screen that is open up to date.

import { Refusal } from "./api.js";
import { byId, say } from "./dom.js";
import { refreshHistory } from "./history.js";
import { resume } from "./keys.js";
import { refreshOverview } from "./overview.js";
import { refreshQueue } from "./queue.js";
import { me, startSession } from "./session.js";
import { refreshStatus } from "./status.js";
import { refreshTeam } from "./team.js";
import { refreshTerms } from "./terms.js";

const AGAIN_MS = 2000;
// A screen with no `everyMs` is loaded when it is opened, so that nothing moves while it is read.
const SCREENS = {
  queue: { refresh: refreshQueue, everyMs: AGAIN_MS },
  history: { refresh: refreshHistory },
  overview: { refresh: refreshOverview, everyMs: 60_000 },
  terms: { refresh: refreshTerms, forLeads: true },
  team: { refresh: refreshTeam, forLeads: true },
};

const pause = () => new Promise((resolve) => setTimeout(resolve, AGAIN_MS));
let timer;
let hasFailed = false;

function chosenScreen() {
  const name = location.hash.slice(1);
  return Object.hasOwn(SCREENS, name) && (me.role === "lead" || !SCREENS[name].forLeads) ? name : "queue";
}

async function refresh() {
  const name = chosenScreen();
  for (const each of Object.keys(SCREENS)) byId(`${each}-view`).hidden = each !== name;
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  let wait = SCREENS[name].everyMs;
  try {
    await SCREENS[name].refresh();
    if (hasFailed) say("problem", "");
    hasFailed = false;
  } catch (error) {
    hasFailed = true;
    // An outage has a banner of its own.
    if (error instanceof Refusal || byId("outage").hidden) say("problem", `Not up to date: ${error.message}.`);
    wait ??= AGAIN_MS;
  }
  if (name !== chosenScreen()) return;
  clearTimeout(timer);
  if (wait) timer = setTimeout(refresh, wait);
}

while (!me.name) {
  await startSession().catch((error) => (say("outage", `The page cannot start: ${error.message}.`), pause()));
}
resume();
addEventListener("hashchange", () => {
  clearTimeout(timer);
  say("problem", "");
  refresh();
});
addEventListener("refresh", refresh);
addEventListener("visibilitychange", () => chosenScreen() === "queue" && refresh());
refresh();
for (;;) {
  await refreshStatus();
  await pause();
}
