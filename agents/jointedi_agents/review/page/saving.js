// A decision is kept in the browser, and sent again, until the server has saved or refused it.

import { call, Refusal } from "./api.js";
import { button, byId, element, fill, ofPost, say } from "./dom.js";
import { randomId } from "./remembered.js";
import { me } from "./session.js";

const AGAIN_MS = 1500;
const PREFIX = "unsaved ";

// By their key in the storage. Each has a path, a body, a label, its post, and once it has failed a problem.
const unsaved = new Map();

export const isSaving = () => [...unsaved.values()].some((entry) => !entry.isFinal);

// Resolves to the server's answer once it is saved, or to null. It is then on screen until it is dealt with.
// The element `saidIn` tells how it went.
export function save(request) {
  const [key, entry] = [PREFIX + randomId(), { by: me.name, ...request }];
  keep(key, entry);
  return deliver(key, entry);
}

// Those that a reload or a closed tab cut off.
export function resumeSaving() {
  const stored = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
  const mine = stored.map((key) => [key, JSON.parse(localStorage.getItem(key))]).filter(([, { by }]) => by === me.name);
  for (const [key, entry] of mine) keep(key, entry);
  return Promise.all(mine.filter(([, entry]) => !entry.isFinal).map(([key, entry]) => deliver(key, entry)));
}

async function deliver(key, entry) {
  const tell = (outcome) => say(entry.saidIn ?? "last", `${outcome}: ${entry.label}`, entry.post);
  const isUndo = entry.path === "undo";
  tell(isUndo ? "Undoing" : "Saving");
  for (;;) {
    try {
      // Only the server knows whether it got a request that it did not answer.
      const answer = await (entry.isGivenUp ? call("abandon", { tab: entry.body.tab, id: entry.body.id }) : call(entry.path, entry.body));
      for (const [each, other] of unsaved) if (each === key || isMadeGood(other, entry)) forget(each);
      tell(isUndo ? "Undone" : "Saved");
      dispatchEvent(new CustomEvent("saved", { detail: { path: entry.path, answer } }));
      return answer;
    } catch (error) {
      const isFinal = error instanceof Refusal;
      if (isFinal || entry.problem !== error.message) keep(key, Object.assign(entry, { problem: error.message, isFinal }));
      if (isFinal) break;
      await new Promise((resolve) => setTimeout(resolve, AGAIN_MS));
    }
  }
  tell(isUndo ? "Not undone" : "Not saved");
  return null;
}

// A refused decision whose flags have now been decided after all.
const isMadeGood = (refused, saved) =>
  refused.isFinal && refused.body.flags?.every((number) => saved.body.flags?.includes(number));

function keep(key, entry) {
  unsaved.set(key, entry);
  localStorage.setItem(key, JSON.stringify(entry));
  draw();
}

function forget(key) {
  unsaved.delete(key);
  localStorage.removeItem(key);
  draw();
}

function draw() {
  fill(byId("unsaved"), [...unsaved].filter(([, entry]) => entry.problem).map(([key, entry]) => row(key, entry)));
}

function row(key, entry) {
  const giveUp = () => keep(key, Object.assign(entry, { isGivenUp: true }));
  const reopen = () => dispatchEvent(new CustomEvent("reopen", { detail: { id: entry.body.case, done: () => forget(key) } }));
  const unanswered = entry.isGivenUp ? "No longer sent, and not yet known to be saved" : "Not saved yet";
  const state = entry.path === "undo" ? `Not undone${entry.isFinal ? "" : " yet"}` : entry.isFinal ? "Not saved" : unanswered;
  return element(
    "p",
    { className: "banner warning" },
    element("span", {}, `${state}: `, ofPost(entry.post, element("span", {}, entry.label)), `: ${entry.problem}.`),
    entry.isFinal && Boolean(entry.body.case) && button("Open the case", reopen),
    entry.isFinal && button("Dismiss", () => forget(key)),
    !entry.isFinal && !entry.isGivenUp && Boolean(entry.body.id) && button("Stop trying", giveUp),
  );
}

// A label quotes its post, and would be drawn again from the storage.
addEventListener("erased", ({ detail: erased }) => {
  for (const [key, entry] of unsaved) {
    if (erased.has(entry.post)) keep(key, Object.assign(entry, { label: "a decision about an erased post", post: null }));
  }
});
// Another tab has dismissed it.
addEventListener("storage", ({ key, newValue }) => !newValue && unsaved.get(key)?.isFinal && forget(key));
