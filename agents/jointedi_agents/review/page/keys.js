// What each key of the queue does.

import { call } from "./api.js";
import { flagsOf, tickedFlags, ticks } from "./card.js";
import { choose } from "./choices.js";
import { ask, byId, fill, offer, say } from "./dom.js";
import { selectedSpan } from "./passage.js";
import { act, deal, isDecidable, showing, skip, takesKeys, watch } from "./queue.js";
import { randomId, tab } from "./remembered.js";
import { save } from "./saving.js";
import { categories } from "./status.js";
import { counted, naming, VERDICTS } from "./words.js";

const INTENTS = [
  ["offer", "offer: sells or recruits"],
  ["seek", "seek: asks to get"],
  ["attack", "attack: on a person or group"],
  ["self", "self: the author's own use or state"],
  ["mention", "mention: news, quotation, talk"],
];

async function saveAndSay(path, body, label) {
  say("last", `Saving: ${label}`);
  const answer = await save(path, { tab, ...body }, label);
  say("last", `${answer ? "Saved" : "Not saved"}: ${label}`);
  return answer;
}

function decide(verdict, correction = {}) {
  if (!isDecidable()) return;
  const [shown, flags, action] = [showing, tickedFlags(), byId("action").value || null];
  if (!flags.length) return say("last", "First tick at least one flag.");
  const ticked = new Set(flags);
  const posts = shown.posts.filter((post) => post.flags.some((flag) => ticked.has(flag.number)));
  const term = posts[0].flags.find((flag) => ticked.has(flag.number)).text;
  const details = [...Object.values(correction).map((value) => `as ${value}`), action].filter(Boolean);
  const label = [VERDICTS[verdict], naming(term, posts.map((post) => post.post_id)), ...details].join(", ");
  act(async () => {
    const body = { id: randomId(), case: shown.id, flags, verdict, action, ...correction };
    const answer = await saveAndSay("decide", body, label);
    if (!answer) return watch();
    const missing = flags.length - answer.recorded;
    if (missing) say("last", `Saved: ${label}; but for ${counted(missing, "flag")} that no longer waited`);
    // What was left unticked comes next. If the next case cannot be had now, the queue asks again by itself.
    await deal({ resume: flags.length < flagsOf(shown).length ? shown.id : null }).catch(() => {});
  });
}

async function confirmAs(field, question, choices) {
  const value = isDecidable() && (await choose(question, choices));
  if (value) decide("euphemistic", { [field]: value });
}

const undo = () =>
  act(async () => {
    const { last } = await call("last", { tab });
    if (!last) return say("last", "There is nothing to undo in this tab. Older decisions are in the history.");
    const name = last.post_id === null ? "a decision" : naming(last.text, [last.post_id]);
    const answer = await saveAndSay("undo", { decision: last.decision }, `Undoing ${name}`);
    if (!answer) return;
    say("last", `Undone: ${name}${answer.case ? "" : ". The case on screen stays"}`);
    if (answer.case) await deal({ prefer: answer.case });
  });

async function reportMiss() {
  const span = selectedSpan();
  if (!span) return say("last", "First select the missed words in the post.");
  const { index, text, ...place } = span;
  const post = showing.posts[index];
  fill(byId("selected"), text);
  offer(byId("missed-category"), [post.flags[0].category]);
  byId("missed-category").value = post.flags[0].category;
  byId("meaning").value = "";
  if (!(await ask(byId("report")))) return;
  const said = { category: byId("missed-category").value, meaning: byId("meaning").value.trim() || null };
  const body = { id: randomId(), flag: post.flags[0].number, ...place, ...said };
  act(() => saveAndSay("report", body, `Missed, ${naming(text, [post.post_id])}`));
}

// Of the first post that is in view.
function openWholePost() {
  const top = byId("case").querySelector(".heading")?.getBoundingClientRect().bottom;
  const openers = [...byId("case").querySelectorAll(".opener")];
  openers.find((opener) => opener.closest(".post").getBoundingClientRect().bottom > top + 20)?.click();
}

const ACTIONS = {
  y: () => decide("euphemistic"),
  n: () => decide("literal"),
  u: () => decide("unclear"),
  c: () => confirmAs("category", "Confirm it in which category?", categories.map((name) => [name, name])),
  i: () => confirmAs("intent", "Confirm it. What is the post doing?", INTENTS),
  w: openWholePost,
  m: reportMiss,
  s: skip,
  z: undo,
  ...Object.fromEntries([..."123456789"].map((digit) => [digit, () => ticks()[digit - 1]?.click()])),
};

function press(key) {
  if (!takesKeys()) return;
  say("problem", "");
  ACTIONS[key]();
}

addEventListener("keydown", (event) => {
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(ACTIONS, key)) return;
  if (byId("queue-view").hidden || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  // A held key would judge posts unread.
  if (!event.repeat) press(key);
});
for (const button of byId("keys").children) {
  // Or the click would clear the selection.
  button.addEventListener("mousedown", (event) => event.preventDefault());
  button.addEventListener("click", () => press(button.dataset.key));
}
