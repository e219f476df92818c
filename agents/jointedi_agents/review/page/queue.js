// The case under the keys. Only the moderator's own act puts another in its place.

import { call } from "./api.js";
import { clearGone, drawCase, flagsOf, markDeleted } from "./card.js";
import { byId, fill, say } from "./dom.js";
import { rememberChoice, tab } from "./remembered.js";
import { isSaving } from "./saving.js";
import { forgetTicks, rememberTicks, tickedFlags } from "./ticks.js";
import { counted } from "./words.js";

const FILTERS = ["area", "intent", "category", "severity", "language"];
// No one reads a case this fast, so such a key was meant for the one before.
const SETTLE_MS = 300;
// The page then stops renewing its hold, and others get the case.
const AWAY_MS = 10 * 60 * 1000;
const MOST_SKIPPED = 1000;
const NOTICES = {
  gone: "This case no longer waits: it was deleted, edited, erased or decided elsewhere. Press S for the next.",
  taken: "Your hold on this case lapsed, and someone else has it now. Press S for the next.",
};

export let showing = null;
let state = "held";
let skipped = [];
let isSettled = false;
let settling;
let acts = 0;
let lastInput = Date.now();
let earlier = Promise.resolve();

export const takesKeys = () => isSettled && !acts && !isSaving();
export const isDecidable = () => Boolean(showing) && state === "held";

// Its posts, each with only its ticked flags.
export function tickedIn(shown) {
  const ticked = new Set(tickedFlags());
  const posts = shown.posts.map((post) => ({ ...post, flags: post.flags.filter((flag) => ticked.has(flag.number)) }));
  return posts.filter((post) => post.flags.length);
}

// One at a time, so that a renewal of the last case never overtakes the dealing of the next.
function inTurn(work) {
  const done = earlier.then(work);
  earlier = done.catch(() => {});
  return done;
}

// No key is taken until it is over.
export async function act(work) {
  acts += 1;
  showReadiness();
  try {
    await inTurn(work);
  } catch (error) {
    say("problem", `That did not work: ${error.message}.`);
  } finally {
    acts -= 1;
    showReadiness();
  }
}

// `first` may name a case to `prefer`, or to `resume` once no person at risk waits.
// Call it within `act`. If it fails there is no case, and `refreshQueue` asks again.
export async function deal(first = {}) {
  let answer = null;
  try {
    answer = await call("next", { ...request(), ...first });
  } finally {
    show(answer);
  }
}

export const skip = () =>
  act(() => {
    if (!showing) skipped = [];
    else if (state === "held") skipped = [...skipped, showing.id].slice(-MOST_SKIPPED);
    return deal();
  });

export const refreshQueue = () =>
  inTurn(async () => {
    if (document.hidden || isSaving()) return;
    if (!showing) await deal({ prefer: Number(sessionStorage.getItem("showing")) || null });
    else if (Date.now() - lastInput < AWAY_MS) await watch();
    showReadiness();
  });

export async function watch() {
  const flags = flagsOf(showing).map((flag) => flag.number);
  const answer = await call("watch", { ...request(), case: showing.id, flags });
  state = answer.state;
  clearGone(answer.gone);
  markDeleted(new Map(answer.deleted));
  const lost = answer.gone.length ? `${counted(answer.gone.length, "flag")} of this case no longer wait. ` : "";
  const urgent = answer.more_urgent ? "A more urgent case is waiting, and comes next." : "";
  const next = answer.at_risk_waits ? "A post by someone who may be at risk is waiting, and comes next." : urgent;
  say("notice", `${NOTICES[state] ? `${NOTICES[state]} ` : lost}${next}`.trim());
  byId("notice").classList.toggle("at-risk", answer.at_risk_waits);
  showCounts(answer);
}

function request() {
  return { tab, skipped, filters: Object.fromEntries(FILTERS.map((name) => [name, byId(name).value || null])) };
}

function show(answer) {
  const next = answer?.case ?? null;
  const isChange = next || showing;
  [showing, state] = [next, "held"];
  if (isChange) {
    unsettle();
    drawCase(next);
    if (!document.activeElement.closest("#filters, header, dialog")) focusCase();
  } else settle();
  say("notice", "");
  say("empty", next ? "" : answer ? whyEmpty(answer) : "The next case cannot be had yet.");
  if (!answer) return;
  sessionStorage.setItem("showing", next?.id ?? "");
  showCounts(answer);
}

export function unsettle() {
  isSettled = false;
  clearTimeout(settling);
  settling = setTimeout(settle, SETTLE_MS);
}

// The arrow keys then scroll the case, and change no list.
function focusCase() {
  document.activeElement.blur();
  byId("case").focus({ preventScroll: true });
}

function settle() {
  isSettled = true;
  showReadiness();
}

function whyEmpty({ waiting, with_others }) {
  if (waiting) return "You have skipped all that waits. Press S to go through it again.";
  const reason = with_others ? "All that waits under these filters is with others." : "Nothing waits under these filters.";
  return `${reason} New cases appear here by themselves.`;
}

function showCounts({ waiting, with_others }) {
  const others = with_others ? `, ${with_others.toLocaleString()} with others` : "";
  fill(byId("waiting"), `${counted(waiting, "flag")} waiting${others}`);
}

function showReadiness() {
  byId("keys").ariaBusy = String(!takesKeys());
  for (const key of "ynucirtleox") byId("keys").querySelector(`[data-key=${key}]`).disabled = !isDecidable();
}

for (const name of FILTERS) {
  rememberChoice(name, () => {
    skipped = [];
    act(() => deal());
  });
}
// A filter that is worked by keyboard keeps the keys until Enter or Escape.
let isPointing = false;
byId("filters").addEventListener("pointerdown", () => (isPointing = true));
byId("filters").addEventListener("change", () => isPointing && focusCase());
byId("filters").addEventListener("keydown", (event) => {
  isPointing = false;
  if (!["Enter", "Escape"].includes(event.key)) return;
  event.preventDefault();
  focusCase();
});
// An event, since a request that a reload had cut off has no caller left to do this.
addEventListener("saved", ({ detail: { path, answer } }) => {
  if (path === "decide") forgetTicks();
  if (path !== "undo" || !answer.case) return;
  rememberTicks(answer.case, { only: answer.flags });
  sessionStorage.setItem("showing", answer.case);
});
byId("show-filters").addEventListener("click", (event) => {
  event.target.ariaExpanded = String(byId("filters").classList.toggle("open"));
});
for (const kind of ["keydown", "pointermove", "pointerdown"]) addEventListener(kind, () => (lastInput = Date.now()));
addEventListener("reopen", ({ detail }) => {
  location.hash = "queue";
  act(async () => {
    await deal({ prefer: detail.id });
    if (showing?.id === detail.id) detail.done();
    else say("last", "That case no longer waits, or is with someone else. This is the next one.");
  });
});
