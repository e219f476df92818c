// A stretch of a post with its flags marked, and what is selected in one.

import { element } from "./dom.js";

// Cuts and numbers are drawn by the style sheet, so that the element's text is the post's and no more.
// `places` has each flag's number in its case, by its field and start.
export function passage({ post_id, field, start, text, marks, may_go_on }, language = "", places = new Map()) {
  // Offsets count code points, and JavaScript's strings do not.
  const characters = [...text];
  const parts = [];
  let done = 0;
  for (const [from, to] of marks.map((span) => span.map((at) => at - start)).sort(([one], [other]) => one - other)) {
    if (to <= done) continue;
    const begin = Math.max(done, from);
    const mark = element("mark", {}, characters.slice(begin, to).join(""));
    if (places.has(`${field} ${start + from}`)) mark.dataset.place = places.get(`${field} ${start + from}`);
    parts.push(characters.slice(done, begin).join(""), mark);
    done = to;
  }
  const shown = element("p", { className: "passage" }, ...parts, characters.slice(done).join(""));
  if (language) shown.lang = language;
  shown.classList.toggle("cut-before", start > 0);
  shown.classList.toggle("cut-after", may_go_on);
  Object.assign(shown.dataset, { field, start, post: post_id });
  return shown;
}

// What is selected within one passage of the case, in code points of its field, or null.
export function selectedSpan() {
  const selection = getSelection();
  const range = selection.rangeCount ? selection.getRangeAt(0) : null;
  const within = range?.commonAncestorContainer;
  const shown = (within instanceof Element ? within : within?.parentElement)?.closest("#case .text .passage");
  const text = range?.toString().trim();
  if (!shown || !text) return null;
  const before = document.createRange();
  before.setStart(shown, 0);
  before.setEnd(range.startContainer, range.startOffset);
  const start = Number(shown.dataset.start) + [...before.toString()].length + range.toString().indexOf(text);
  const index = Number(shown.closest(".post").dataset.index);
  return { index, text, field: shown.dataset.field, start, end: start + [...text].length };
}
