// The words that the watch has found, each with its evidence.

import { call } from "./api.js";
import { button, byId, element, fill, say, tag } from "./dom.js";
import { passage } from "./passage.js";
import { counted, when } from "./words.js";

const EXAMPLES_MS = 60_000;
let drawn = 0;

export function drawNewWords(words, watch, acts) {
  say("watch-said", stateOf(watch, words));
  const boxes = words.map(() => element("div", { className: "examples quiet" }, "Reading examples…"));
  fill(byId("rising-words"), words.map((word, index) => card(word, boxes[index], acts)));
  fillExamples(words, boxes, ++drawn);
}

function stateOf({ looked_at, has_past }, words) {
  if (!looked_at) return "No watch has looked yet. Run `jointedi watch` with this desk's state folder.";
  const looked = `The watch last looked at ${when(looked_at)}.`;
  if (!has_past) return `${looked} It can find nothing yet, since it has no older posts to compare the recent ones with.`;
  return words.length ? looked : `${looked} No new word waits.`;
}

function card(word, examples, { adopt, tryOut, dismiss }) {
  const use = `${counted(word.uses, "use")} by ${counted(word.authors, "author")} in ${counted(word.hours, "hour")}`;
  return element(
    "article",
    { className: "new-word" },
    element(
      "div",
      { className: "bar" },
      element("h3", {}, word.term),
      tag(word.category, "strong"),
      tag(`score ${word.score.toFixed(2)}`, word.is_strong ? "note" : ""),
      word.is_back && tag("surged again since it was dismissed", "urgent"),
    ),
    element("p", { className: "bar" }, trend(word), `${use} to ${when(word.seen_at)}, where ${word.expected} were usual.`),
    Boolean(word.nearest_meaning) && element("p", {}, `Nearest known meaning: ${word.nearest_meaning}`),
    examples,
    element(
      "div",
      { className: "bar" },
      adopt && button("Accept and backfill", () => adopt(word)),
      button("Try", () => tryOut(word)),
      button("Dismiss", () => dismiss(word)),
      element("span", { className: "quiet" }, `as “${word.meaning}”`),
    ),
  );
}

function trend({ trend: uses }) {
  const bars = uses.map((count) => {
    const bar = element("span", {});
    bar.style.height = `${(100 * count) / Math.max(1, ...uses)}%`;
    return bar;
  });
  return element("span", { className: "trend", role: "img", ariaLabel: `Uses over time: ${uses.join(", ")}` }, bars);
}

// One word at a time, since each holds one of the desk's readers of Kafka.
async function fillExamples(words, boxes, drawing) {
  for (const [index, { term }] of words.entries()) {
    if (drawing !== drawn) return;
    try {
      const { examples } = await call("terms/examples", { term }, EXAMPLES_MS);
      boxes[index].classList.toggle("quiet", !examples.length);
      fill(boxes[index], examples.length ? examples.map((each) => passage(each)) : "Its examples are gone.");
    } catch (error) {
      fill(boxes[index], `No examples: ${error.message}.`);
    }
  }
}
