// What tells the posts of a wave apart: their own words, and the fields that no flag quotes.

import { call } from "./api.js";
import { button, byId, element, fill } from "./dom.js";
import { passage } from "./passage.js";
import { counted } from "./words.js";

const WORD = /\p{Script=Han}|(?:(?!\p{Script=Han})[\p{L}\p{N}_])+/gu;
const POSTS_AT_ONCE = 25;
const KAFKA_MS = 25_000;

// Underlines each word that at least half of the posts lack. A highlight leaves the text's nodes as they are.
export function underlineDifferences(items) {
  const posts = items.map((item) =>
    [...item.querySelectorAll(".passage")]
      .flatMap((each) => [...each.childNodes].map((part) => part.firstChild ?? part))
      .flatMap((node) => [...node.textContent.matchAll(WORD)].map((found) => ({ node, word: found[0], at: found.index }))),
  );
  const uses = new Map();
  for (const words of posts) {
    for (const word of new Set(words.map(({ word }) => word.toLowerCase()))) uses.set(word, (uses.get(word) ?? 0) + 1);
  }
  const differing = new Highlight();
  for (const { node, word, at } of posts.flat()) {
    if (2 * uses.get(word.toLowerCase()) > posts.length) continue;
    differing.add(new StaticRange({ startContainer: node, startOffset: at, endContainer: node, endOffset: at + word.length }));
  }
  CSS.highlights.set("differs", differing);
}

// The fields are read from Kafka, from the top down, for as long as the wave is on screen.
export async function showOtherFields(items, posts, summary) {
  const byFlag = new Map(posts.map((post, index) => [post.flags[0].number, items[index]]));
  const numbers = [...byFlag.keys()];
  const [found, wordings] = [[], new Map()];
  let read = 0;
  const tell = (isDone) => {
    // The rarest first, since the odd one out is what a wave hides.
    const inTurn = found.toSorted((one, other) => wordings.get(one.wording) - wordings.get(other.wording));
    let turn = 0;
    const next = () => inTurn[turn++ % inTurn.length].item.scrollIntoView({ block: "center" });
    const unread = `${isDone ? "could not read" : "reading"} ${counted(numbers.length - read, "whole post")}`;
    fill(
      summary,
      found.length > 0 && button(`Show ${found.length.toLocaleString()} with more text`, next),
      read < numbers.length && element("span", { className: "quiet" }, ` ${unread}`),
    );
  };
  for (let start = 0; start < numbers.length; start += POSTS_AT_ONCE) {
    tell(false);
    const answer = await call("other-fields", { flags: numbers.slice(start, start + POSTS_AT_ONCE) }, KAFKA_MS).catch(() => null);
    if (!answer || !byId("case").contains(summary)) break;
    read += answer.posts.length;
    for (const [number, fields] of answer.posts.filter(([, fields]) => fields.length)) {
      const [item, wording] = [byFlag.get(number), fields.map((each) => each.text).join("\n")];
      const lines = fields.map((each) => element("div", {}, element("h3", {}, each.field), passage(each)));
      item.querySelector(".text")?.before(element("div", { className: "other-fields" }, lines));
      found.push({ item, wording });
      wordings.set(wording, (wordings.get(wording) ?? 0) + 1);
    }
  }
  tell(true);
}
