// A case: each of its posts, and each flag with a tick that says whether the decision covers it.

import { showOtherFields, underlineDifferences } from "./differences.js";
import { button, byId, element, fill, ofPost, tag } from "./dom.js";
import { blank } from "./erased.js";
import { passage } from "./passage.js";
import { showCover, startTicks } from "./ticks.js";
import { toggleWholePost } from "./whole-post.js";
import { age, counted, NO_TERM, shortened, when } from "./words.js";

const LAST_DIGIT = 9;
const DELETED = {
  deleted: "Deleted by its author",
  removed: "Removed by the platform",
  made_private: "Made private by its author",
  account_deleted: "Its author deleted their account",
};

export const flagsOf = (shown) => shown.posts.flatMap((post) => post.flags);

export function drawCase(shown) {
  const card = byId("case");
  card.hidden = !shown;
  fill(card);
  if (shown) {
    const flags = flagsOf(shown);
    const places = new Map(flags.length > 1 ? flags.map((flag, index) => [flag, index + 1]) : []);
    const items = shown.posts.map((post, index) => postItem(post, index, places));
    const summary = element("span", { className: "summary" });
    fill(card, heading(shown, summary), element("ol", {}, items));
    underlineDifferences(shown.kind === "wave" ? items : []);
    if (shown.kind === "wave") showOtherFields(items, shown.posts, summary);
    card.scrollTop = 0;
    card.querySelector("mark")?.scrollIntoView({ block: "nearest" });
  }
  startTicks(shown);
}

export function clearGone(numbers) {
  const gone = new Set(numbers.map(String));
  for (const post of byId("case").querySelectorAll(".post:not(.gone)")) {
    const isGone = [...post.querySelectorAll(".flag")].every((row) => gone.has(row.dataset.number));
    if (isGone) blank(post, "This post no longer waits.");
  }
  showCover();
}

// `how` says by flag number how its post went. Only the case of a person at risk outlives a post.
export function markDeleted(how) {
  for (const post of byId("case").querySelectorAll(".post:not(.gone)")) {
    const causes = [...post.querySelectorAll(".flag")].map((row) => how.get(Number(row.dataset.number)));
    showDeleted(post.querySelector(".deleted"), causes.find(Boolean));
  }
}

function showDeleted(line, cause) {
  line.hidden = !cause;
  return fill(line, cause ? `${DELETED[cause] ?? DELETED.deleted}. The case stays open until you close it.` : "");
}

function heading(shown, summary) {
  const flags = flagsOf(shown);
  const lead = flags.reduce((best, flag) => (flag.priority > best.priority ? flag : best));
  const posts = counted(shown.posts.length, "post");
  const titles = { post: "One post", wave: `A wave of ${posts}`, run: `A run of ${posts} by one author` };
  return element(
    "div",
    { className: "heading" },
    element("h2", {}, titles[shown.kind]),
    shown.at_risk && tag(`${lead.intent === "mention" ? "someone" : "the author"} may be at risk`, "urgent"),
    [...new Set([lead, ...flags].map((flag) => flag.area))].map((area) => tag(area, "strong")),
    lead.intent && tag(lead.intent, "strong"),
    lead.priority !== null && lead.type !== "sample" && tag(`priority ${lead.priority.toFixed(2)}`),
    summary,
    element("span", { className: "end quiet" }, `waiting for ${age(shown.since)}`),
  );
}

function postItem(post, index, places) {
  const item = ofPost(post.post_id, element("li", { className: "post" }));
  const numbers = new Map(post.flags.filter((flag) => places.has(flag)).map((flag) => [`${flag.field} ${flag.start}`, places.get(flag)]));
  item.dataset.index = index;
  const opener = Object.assign(button("Whole post", () => toggleWholePost(item, post, numbers)), { className: "opener" });
  opener.ariaExpanded = "false";
  const name = `post ${shortened(post.post_id)}`;
  const time = post.created_at ?? post.posted_at;
  const link = { href: post.url, target: "_blank", rel: "noreferrer" };
  return fill(
    item,
    showDeleted(element("p", { className: "deleted warning" }), post.deleted),
    element("div", { className: "text" }, post.passages.map((each) => passage(each, post.language, numbers))),
    element("ul", { className: "flags" }, post.flags.map((flag) => flagRow(flag, places.get(flag)))),
    element(
      "p",
      { className: "about quiet" },
      post.author_id !== null && element("bdi", {}, `by ${shortened(post.author_id)}`),
      time !== null && element("span", {}, when(time)),
      /^https?:\/\//i.test(post.url ?? "") ? element("a", link, name) : element("bdi", { title: post.post_id }, name),
      post.cut_short && tag("padded: only a part was judged", "note"),
      post.decided && tag(`decided earlier: ${post.decided.replace("_", " ")}`, "note"),
      opener,
    ),
  );
}

// `place` is its number in the case, where that has several flags.
function flagRow(flag, place) {
  const isSentence = flag.term === NO_TERM;
  const entry = flag.text.toLowerCase() === flag.term.toLowerCase() ? "" : ` (${flag.term})`;
  const marked = isSentence ? "The marked sentence" : shortened(flag.text);
  const meaning = [element("b", {}, element("bdi", {}, marked)), `${isSentence ? "" : entry}: ${flag.meaning}`];
  const number = element(place > LAST_DIGIT ? "span" : "kbd", { className: "place" }, String(place));
  const row = element(
    "li",
    { className: "flag" },
    place
      ? element("label", {}, element("input", { type: "checkbox", checked: true }), number, element("span", {}, meaning))
      : element("span", {}, meaning),
    tag(isSentence ? "Reach out if so, Everyday sense if not" : flag.category),
    flag.intent && tag(flag.intent, "detail"),
    flag.severity !== "coded" && tag(flag.severity),
    tag(`score ${flag.score.toFixed(2)}`, "detail"),
    flag.type === "sample" && tag("not flagged: a spot check", "note"),
  );
  Object.assign(row.dataset, { number: flag.number, term: flag.term, place: place ?? "" });
  return row;
}
