// A case: each of its posts, and each flag with a tick that says whether the decision covers it.

import { button, byId, element, fill, tag } from "./dom.js";
import { passage } from "./passage.js";
import { toggleWholePost } from "./whole-post.js";
import { age, counted, NO_TERM, shortened, when } from "./words.js";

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
  if (!shown) return fill(card);
  const hasTicks = flagsOf(shown).length > 1;
  fill(card, heading(shown), element("ol", {}, shown.posts.map((post, index) => postItem(post, index, hasTicks))));
  ticks().slice(0, 9).forEach((tick, index) => tick.after(element("kbd", {}, String(index + 1))));
  card.scrollTop = 0;
  card.querySelector("mark")?.scrollIntoView({ block: "nearest" });
}

export const ticks = () => [...byId("case").querySelectorAll("input:enabled")];

// The numbers of the flags that a decision would cover.
export function tickedFlags() {
  const rows = [...byId("case").querySelectorAll(".post:not(.gone) .flag")];
  return rows.filter((row) => row.querySelector("input")?.checked ?? true).map((row) => Number(row.dataset.number));
}

// A post that no longer waits keeps its place, so that nothing moves under the moderator's eyes.
export function strikeOut(numbers) {
  const gone = new Set(numbers.map(String));
  for (const post of byId("case").querySelectorAll(".post")) {
    post.classList.toggle("gone", [...post.querySelectorAll(".flag")].every((row) => gone.has(row.dataset.number)));
  }
}

// `how` says by flag number how its post went. Only the case of a person at risk outlives a post.
export function markDeleted(how) {
  for (const post of byId("case").querySelectorAll(".post")) {
    const causes = [...post.querySelectorAll(".flag")].map((row) => how.get(Number(row.dataset.number)));
    showDeleted(post.querySelector(".deleted"), causes.find(Boolean));
  }
}

function showDeleted(line, cause) {
  line.hidden = !cause;
  return fill(line, cause ? `${DELETED[cause] ?? DELETED.deleted}. The case stays open until you close it.` : "");
}

function heading(shown) {
  const flags = flagsOf(shown);
  const lead = flags.reduce((best, flag) => (flag.priority > best.priority ? flag : best));
  const posts = counted(shown.posts.length, "post");
  const titles = { post: "One post", wave: `A wave of ${posts}, all alike`, run: `A run of ${posts} by one author` };
  return element(
    "div",
    { className: "heading" },
    element("h2", {}, titles[shown.kind]),
    shown.at_risk && tag(`${lead.intent === "mention" ? "someone" : "the author"} may be at risk`, "urgent"),
    tag(lead.area, "strong"),
    lead.intent && tag(lead.intent, "strong"),
    lead.priority !== null && lead.type !== "sample" && tag(`priority ${lead.priority.toFixed(2)}`),
    element("span", { className: "end quiet" }, `waiting for ${age(shown.since)}`),
  );
}

function postItem(post, index, hasTicks) {
  const item = element("li", { className: "post" });
  item.dataset.index = index;
  const opener = Object.assign(button("Whole post", () => toggleWholePost(item, post)), { className: "opener" });
  opener.ariaExpanded = "false";
  const name = `post ${shortened(post.post_id)}`;
  const time = post.created_at ?? post.posted_at;
  const link = { href: post.url, target: "_blank", rel: "noreferrer" };
  return fill(
    item,
    showDeleted(element("p", { className: "deleted warning" }), post.deleted),
    element("div", { className: "text" }, post.passages.map((each) => passage(each, post.language))),
    element("ul", { className: "flags" }, post.flags.map((flag) => flagRow(flag, hasTicks))),
    element(
      "p",
      { className: "about quiet" },
      post.author_id !== null && element("bdi", {}, `by ${shortened(post.author_id)}`),
      time !== null && element("span", {}, when(time)),
      /^https?:\/\//i.test(post.url ?? "") ? element("a", link, name) : element("bdi", { title: post.post_id }, name),
      post.cut_short && tag("padded: only a part was judged", "note"),
      opener,
    ),
  );
}

function flagRow(flag, hasTick) {
  const isSentence = flag.term === NO_TERM;
  const meaning = [element("b", {}, element("bdi", {}, isSentence ? "The marked sentence" : flag.term)), `: ${flag.meaning}`];
  const row = element(
    "li",
    { className: "flag" },
    hasTick
      ? element("label", {}, element("input", { type: "checkbox", checked: true }), element("span", {}, meaning))
      : element("span", {}, meaning),
    tag(isSentence ? "Y if so, N if not" : flag.category),
    flag.intent && tag(flag.intent, "detail"),
    flag.severity !== "coded" && tag(flag.severity),
    tag(`score ${flag.score.toFixed(2)}`, "detail"),
    flag.type === "sample" && tag("not flagged: a spot check", "note"),
  );
  row.dataset.number = flag.number;
  return row;
}
