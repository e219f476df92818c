// From a proposed or discovered term to a live one.

import { call, send } from "./api.js";
import { button, byId, fill, filledIn, say } from "./dom.js";
import { drawNewWords } from "./new-words.js";
import { passage } from "./passage.js";
import { me } from "./session.js";
import { drawTable } from "./table.js";
import { counted, when } from "./words.js";

// The first trial also loads the model.
const TRIAL_MS = 120_000;
const CHANGE_MS = 60_000;
const COUNT_EVERY_MS = 5_000;
const MEANING_IS_LIVE = 412;
const form = byId("term-form");
const link = document.querySelector("nav a[href='#terms']");
// Only the last thing that the lead asked for is shown, however the answers arrive.
let latest = 0;
let isBackfilling = false;
let waitingShown = null;

const named = (title) => ({ title, of: (row) => row[title] });
const numbered = (title, index) => ({ title, of: (row) => row[index] });
const timed = (of) => ({ title: "when", of, show: (row) => when(of(row)) });
// Each is made once, or sorting the table would bring back the text of a post that was erased since.
const withPassages = (rows, name) => rows.map((row) => ({ ...row, shown: row[name] ? passage(row[name]) : "" }));

export async function refreshTerms() {
  const { rising, waiting, dismissed, changes, backfills, watch, why_fixed } = await call("terms");
  say("lexicon-fixed", why_fixed ? `Terms can be tried but not accepted: ${why_fixed}.` : "");
  for (const each of form.querySelectorAll("button:not([value=try])")) each.disabled = Boolean(why_fixed);
  drawNewWords(rising, watch, { adopt: why_fixed ? null : take(adopt), tryOut: take(tryOut), dismiss });
  const entry = ["term", "category", "meaning"].map(named);
  const columns = [
    ...entry,
    { title: "from", of: (row) => row.by ?? "discovery" },
    { title: "uses", of: (row) => row.uses ?? 0 },
    { title: "example", show: (row) => row.shown },
    { title: "decide", show: (row) => [button("Try", () => take(tryOut)(row)), button("Dismiss", () => dismiss(row))] },
  ];
  drawTable("proposals", columns, withPassages(waiting, "example"));
  const undo = { title: "decide", show: (row) => button("Undo", () => restore(row)) };
  drawTable("dismissed", [...entry, { title: "lead", of: (row) => row.lead ?? "" }, undo], dismissed);
  drawBackfills(backfills);
  const words = ["lead", "change", "term"].map((title, index) => numbered(title, index + 1));
  drawTable("changes", [...words, timed((row) => row[0])], changes);
  showWaiting((waitingShown = rising.length + waiting.length));
}

function drawBackfills(backfills) {
  const outcome = { title: "outcome", of: (row) => row[2] ?? "Under way" };
  drawTable("backfills", [numbered("term", 0), outcome, timed((row) => row[1])], backfills);
  isBackfilling = backfills.some((row) => row[2] === null);
}

function showWaiting(count) {
  link.dataset.waiting = count || "";
  link.title = count ? `${counted(count, "term")} proposed` : "";
}

// A lead is told on every screen. An outage has a banner of its own.
async function follow() {
  if (me.role !== "lead") return;
  const { strong, other } = await send("terms/count");
  showWaiting(strong + other);
  if (byId("terms-view").hidden) return;
  if (strong + other !== waitingShown) await refreshTerms();
  // That table alone, since to draw the new words again is to read all their examples from Kafka again.
  else if (isBackfilling) drawBackfills((await send("terms")).backfills);
}
setInterval(() => follow().catch(() => {}), COUNT_EVERY_MS);

// `work` resolves to what to say of it, and to the uses that were tried, if any.
async function attempt(doing, work) {
  const mine = ++latest;
  say("terms-said", `${doing}…`);
  byId("terms-said").className = "";
  fill(byId("trial"));
  try {
    const [said, uses = []] = [await work()].flat();
    if (mine === latest) say("terms-said", said), drawTrial(uses);
    // Not awaited: a refresh that fails must not pass for work that failed.
    if (!byId("terms-view").hidden) dispatchEvent(new Event("refresh"));
  } catch (error) {
    // A failure is told even when it is late, since the lead may think that the change was made.
    say("terms-said", `${doing} did not work: ${error.message}.`);
    byId("terms-said").className = "warning";
  }
}

function drawTrial(uses) {
  const columns = [
    { title: "result", of: (use) => (use.flagged ? "flagged" : "passed") },
    { title: "score", of: (use) => use.score, show: (use) => use.score.toFixed(2) },
    { title: "use", show: (use) => use.shown },
  ];
  if (uses.length) drawTable("trial", columns, withPassages(uses, "passage"));
}

const take = (act) => (row) => {
  for (const name of ["term", "category", "meaning"]) form.elements[name].value = row[name];
  act(filledIn(form));
  byId("terms-said").scrollIntoView({ block: "center" });
};

// The watch's proposals, which have a trend, are named by their term alone.
const change = (doing, path, done) => ({ term, category, trend }) =>
  attempt(`${doing} “${term}”`, async () => {
    await call(path, trend ? { term } : { term, category }, CHANGE_MS);
    return `“${term}” ${done}.`;
  });
const dismiss = change("Dismissing", "terms/dismiss", "is dismissed, unless it surges again");
const restore = change("Restoring", "terms/restore", "is proposed again");
const switchOff = change("Switching off", "terms/switch-off", "is switched off. Agents follow within seconds");
const switchOn = change("Switching on", "terms/switch-on", "is switched on. Agents follow within seconds");

function summary(term, { posts, using, uses }) {
  const flagged = uses.filter((use) => use.flagged).length;
  const result = using ? ` Of ${counted(uses.length, "use")} judged, ${flagged} would be flagged.` : "";
  return `“${term}” is in ${using.toLocaleString()} of the latest ${counted(posts, "post")}.${result}`;
}

const tryOut = (entry) =>
  attempt(`Trying “${entry.term}”`, async () => {
    const trial = await call("terms/try", entry, TRIAL_MS);
    return [summary(entry.term, trial), trial.uses];
  });

async function askingToReplace(path, entry) {
  try {
    return await call(path, entry, TRIAL_MS);
  } catch (error) {
    if (error.status !== MEANING_IS_LIVE || !confirm(`${error.message}. Change that to “${entry.meaning}”?`)) throw error;
    return call(path, { ...entry, replace: true }, TRIAL_MS);
  }
}

const accept = (entry) =>
  attempt(`Accepting “${entry.term}”`, async () => {
    await askingToReplace("terms/accept", entry);
    if (filledIn(form).term === entry.term) form.reset();
    return `“${entry.term}” is in the team's lexicon. Agents follow within seconds.`;
  });

const adopt = (entry) =>
  attempt(`Trying and accepting “${entry.term}”`, async () => {
    const trial = await askingToReplace("terms/adopt", entry);
    const next = trial.accepted
      ? "It is in the team's lexicon, and its past posts are being judged again."
      : "So it was not accepted. Change its meaning or category, and try again.";
    return [`${summary(entry.term, trial)} ${next}`, trial.uses];
  });

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const acts = { try: tryOut, accept, adopt, off: switchOff, on: switchOn };
  if (form.elements.term.reportValidity()) acts[event.submitter.value](filledIn(form));
});
byId("discovered").addEventListener("change", ({ target }) => {
  const [file] = target.files;
  if (!file) return;
  attempt(`Reading ${file.name}`, async () => {
    const text = await file.text();
    target.value = "";
    return `Read ${counted((await call("terms/discovered", { text })).read, "term")} from ${file.name}.`;
  });
});
