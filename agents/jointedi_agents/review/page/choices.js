// A question that is answered with one key.

import { ask, byId, element, fill } from "./dom.js";

// None is a key of the queue, so a key that is pressed twice chooses nothing.
const KEYS = "1234567890adfghjkpqv";

// Each choice is a value and its words. Resolves to the value, or "".
export function choose(question, choices) {
  fill(byId("question"), question);
  const buttons = choices.map(([value, words], index) =>
    element("button", { value }, index < KEYS.length && element("kbd", {}, KEYS[index].toUpperCase()), ` ${words}`),
  );
  fill(byId("choices"), buttons);
  return ask(byId("choose"));
}

byId("choose").addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey || event.key.length !== 1) return;
  // Or the queue would take it too, once the dialog has closed.
  event.stopPropagation();
  byId("choices").children[KEYS.indexOf(event.key.toLowerCase())]?.click();
});
