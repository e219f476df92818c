// What each key of the queue does.

import { call } from "./api.js";
import { flagsOf } from "./card.js";
import { choose } from "./choices.js";
import { ask, byId, fill, offer, ofPost, say } from "./dom.js";
import { selectedSpan } from "./passage.js";
import { act, deal, isDecidable, showing, skip, takesKeys, tickedIn, unsettle, watch } from "./queue.js";
import { randomId, tab } from "./remembered.js";
import { chooseRule, currentRule } from "./rules.js";
import { resumeSaving, save } from "./saving.js";
import { categories, rules } from "./status.js";
import { revealUnseen, toggleTick } from "./ticks.js";
import { ACTIONS, counted, naming, termName, VERDICTS } from "./words.js";

const INTENTS = [
  ["offer", "offer: sells or recruits"],
  ["seek", "seek: asks to get"],
  ["attack", "attack: on a person or group"],
  ["self", "self: the author's own use or state"],
  ["mention", "mention: news, quotation, talk"],
];

// Whether the last request that a key made was saved.
let wasSaved = Promise.resolve(true);
let isUndoWaiting = false;

const saveAndSay = (path, body, label, post) => (wasSaved = save({ path, body: { tab, ...body }, label, post }));

export function resume() {
  wasSaved = resumeSaving().then((answers) => answers.every(Boolean));
  act(() => wasSaved);
}

function mayDecide() {
  if (!isDecidable()) return false;
  if (!tickedIn(showing).length) say("hint", "First tick at least one flag.");
  else if (revealUnseen()) say("hint", "Not decided: it also covers this flag, which was out of sight. Press again.");
  else return true;
  return false;
}

// `said` may hold an action and its rule, or a corrected category or intent.
function decide(verdict, said = {}, posts = tickedIn(showing)) {
  if (!isDecidable() || !posts.length) return;
  const [shown, flags] = [showing, flagsOf({ posts }).map((flag) => flag.number)];
  const name = naming(posts[0].flags[0].text, posts.map((post) => post.post_id));
  const correction = said.category ?? said.intent;
  const details = [correction && `as ${correction}`, said.rule && `under “${said.rule}”`].filter(Boolean);
  const label = [ACTIONS[said.action] ?? VERDICTS[verdict], name, ...details].join(", ");
  act(async () => {
    const answer = await saveAndSay("decide", { id: randomId(), case: shown.id, flags, verdict, ...said }, label, posts[0].post_id);
    if (!answer) return watch();
    const missing = flags.length - answer.recorded;
    if (missing) say("last", `Saved: ${label}; but for ${counted(missing, "flag")} that no longer waited`, posts[0].post_id);
    // What was left unticked comes next. If the next case cannot be had now, the queue asks again by itself.
    await deal({ resume: flags.length < flagsOf(shown).length ? shown.id : null }).catch(() => {});
  });
}

async function confirmAs(field, question, choices) {
  const value = mayDecide() && (await choose(question, choices));
  if (value) decide("euphemistic", { [field]: value });
}

async function enforce(action) {
  if (!mayDecide() || (rules.length && !currentRule() && !(await chooseRule()))) return;
  decide("euphemistic", { action, rule: currentRule() });
}

async function rejectTerm() {
  if (!mayDecide()) return;
  const posts = tickedIn(showing);
  const terms = [...Map.groupBy(flagsOf({ posts }), (flag) => flag.term)];
  const choices = terms.map(([term, flags]) => [term, `${termName(term)}: ${counted(flags.length, "flag")}`]);
  const term = await choose("Which term has its everyday sense in all of these posts?", choices);
  const ofTerm = posts.map((post) => ({ ...post, flags: post.flags.filter((flag) => flag.term === term) }));
  decide("literal", {}, ofTerm.filter((post) => post.flags.length));
}

// It waits for a decision that is still being saved. Were it dropped, the correction would land on the next post.
function undo() {
  const isQuick = !takesKeys();
  isUndoWaiting = true;
  act(async () => {
    try {
      if (!isQuick || (await wasSaved)) await takeBack();
      else say("hint", "Nothing was undone, since that was not saved.");
    } finally {
      isUndoWaiting = false;
    }
  });
}

async function takeBack() {
  const { last } = await call("last", { tab });
  if (!last) return say("last", "There is nothing to undo in this tab. Older decisions are in the history.");
  const name = last.post_id === null ? "a decision" : naming(last.text, [last.post_id]);
  const answer = await saveAndSay("undo", { decision: last.decision }, name, last.post_id);
  if (answer?.case) return deal({ prefer: answer.case });
  if (answer) say("hint", "The case on screen stays.");
  unsettle();
}

async function reportMiss() {
  const span = selectedSpan();
  if (!span) return say("last", "First select the missed words in the post.");
  const { index, text, ...place } = span;
  const post = showing.posts[index];
  fill(ofPost(post.post_id, byId("selected")), text);
  offer(byId("missed-category"), [post.flags[0].category]);
  byId("missed-category").value = post.flags[0].category;
  byId("meaning").value = "";
  if (!(await ask(byId("report")))) return;
  const said = { category: byId("missed-category").value, meaning: byId("meaning").value.trim() || null };
  const body = { id: randomId(), flag: post.flags[0].number, ...place, ...said };
  act(() => saveAndSay("report", body, `Missed, ${naming(text, [post.post_id])}`, post.post_id));
}

// Of the first post that is in view.
function openWholePost() {
  const top = byId("case").querySelector(".heading")?.getBoundingClientRect().bottom;
  const openers = [...byId("case").querySelectorAll(".opener")];
  openers.find((opener) => opener.closest(".post").getBoundingClientRect().bottom > top + 20)?.click();
}

const KEYS = {
  r: () => enforce("removed"),
  t: () => enforce("restricted"),
  l: () => mayDecide() && decide("euphemistic", { action: "left up" }),
  e: () => mayDecide() && decide("unclear", { action: "escalated" }),
  o: () => mayDecide() && decide("euphemistic", { action: "reached out" }),
  b: () => showing && rules.length && chooseRule(),
  y: () => mayDecide() && decide("euphemistic"),
  n: () => mayDecide() && decide("literal"),
  u: () => mayDecide() && decide("unclear"),
  c: () => confirmAs("category", "Confirm it in which category?", categories.map((name) => [name, name])),
  i: () => confirmAs("intent", "Confirm it. What is the post doing?", INTENTS),
  x: rejectTerm,
  w: openWholePost,
  m: reportMiss,
  s: skip,
  z: undo,
  ...Object.fromEntries([..."123456789"].map((digit) => [digit, () => toggleTick(digit)])),
};

function press(key) {
  if (key === "z" ? isUndoWaiting : !takesKeys()) return say("hint", `${key.toUpperCase()} came too soon, and did nothing.`);
  say("problem", "");
  say("hint", "");
  KEYS[key]();
}

addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(KEYS, key)) return;
  if (!byId("queue-view").checkVisibility() || document.querySelector("dialog[open]")) return;
  if (event.target.closest("select")) return say("hint", "The keys are with the filter. Press Enter to go back to the case.");
  event.preventDefault();
  // A held key would judge posts unread.
  if (!event.repeat) press(key);
});
for (const button of document.querySelectorAll("[data-key]")) {
  // Or the click would clear the selection.
  button.addEventListener("mousedown", (event) => event.preventDefault());
  button.addEventListener("click", () => press(button.dataset.key));
}
