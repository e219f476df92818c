import { element } from "./dom.js";

export function card({ item, repeats, flag }) {
  // Offsets count code points, and JavaScript's strings do not.
  const characters = [...flag.sentence];
  const [start, end] = [flag.start - flag.sentence_start, flag.end - flag.sentence_start];
  const part = (from, to) => characters.slice(from, to).join("");
  const tag = (text, kind = "") => element("span", { className: `tag ${kind}` }, text);
  const post = `post ${flag.post_id}`;
  const link = { href: flag.url, target: "_blank", rel: "noreferrer" };
  return element(
    "li",
    { id: `item-${item}` },
    element(
      "p",
      { className: "sentence", lang: flag.language },
      part(0, start),
      element("mark", {}, part(start, end)),
      part(end),
    ),
    element(
      "p",
      { className: "about" },
      element("span", {}, element("b", {}, flag.term), `: ${flag.meaning}`),
      flag.intent ? tag(flag.intent, "intent") : null,
      flag.priority === null ? null : tag(`priority ${flag.priority.toFixed(2)}`),
      tag(flag.category),
      tag(flag.severity, flag.severity),
      tag(`score ${flag.score.toFixed(2)}`),
      flag.type === "sample" ? tag("not flagged: a spot check", "sample") : null,
      flag.cut_short ? tag("padded: only a part was judged", "sample") : null,
      repeats > 1 ? tag(`${repeats.toLocaleString()} posts`, "repeats") : null,
      /^https?:\/\//i.test(flag.url ?? "")
        ? element("a", { className: "end", ...link }, post)
        : element("span", { className: "end" }, post),
    ),
  );
}

// What is selected within one sentence, in code points, or null.
export function selectedSpan() {
  const selection = getSelection();
  const range = selection.rangeCount ? selection.getRangeAt(0) : null;
  const within = range?.commonAncestorContainer;
  const sentence = (within instanceof Element ? within : within?.parentElement)?.closest(".sentence");
  const text = range?.toString().trim();
  if (!sentence || !text) return null;
  const before = document.createRange();
  before.setStart(sentence, 0);
  before.setEnd(range.startContainer, range.startOffset);
  const start = [...before.toString()].length + range.toString().indexOf(text);
  return { item: sentence.parentElement.id.replace("item-", ""), text, start, end: start + [...text].length };
}
