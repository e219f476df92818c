// Taking erased posts off the page. Whatever shows something of a post names it in `data-post`.

import { call } from "./api.js";
import { fill } from "./dom.js";

const POSTS_AT_ONCE = 100;

export async function clearErased() {
  const showing = () => [...document.querySelectorAll("[data-post]")];
  const posts = [...new Set(showing().map((part) => part.dataset.post))];
  for (let start = 0; start < posts.length; start += POSTS_AT_ONCE) {
    const erased = new Set((await call("erased", { posts: posts.slice(start, start + POSTS_AT_ONCE) })).posts);
    for (const part of showing().filter((each) => erased.has(each.dataset.post))) {
      part.closest("dialog")?.close("");
      blank(part, "This post was erased.");
    }
    dispatchEvent(new CustomEvent("erased", { detail: erased }));
  }
}

// A post of the case keeps its height, so that nothing moves under the moderator's eyes.
export function blank(part, reason) {
  if (part.matches(".post")) {
    part.style.minHeight = `${part.offsetHeight}px`;
    part.classList.add("gone");
  }
  delete part.dataset.post;
  fill(part, reason);
}
