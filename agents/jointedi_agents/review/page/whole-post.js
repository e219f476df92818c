// The whole of a post, from Kafka, and its author's other flags. It opens in place.

import { call } from "./api.js";
import { byId, element, fill, ofPost, tag } from "./dom.js";
import { passage } from "./passage.js";
import { VERDICTS, when } from "./words.js";

const KAFKA_MS = 25_000;

export async function toggleWholePost(item, post, numbers) {
  const [text, opener] = [item.querySelector(".text"), item.querySelector(".opener")];
  const isOpen = item.classList.toggle("whole");
  opener.ariaExpanded = String(isOpen);
  item.querySelector(".more")?.remove();
  // So that the arrow keys scroll it.
  byId("case").focus({ preventScroll: true });
  if (!isOpen) return fill(text, post.passages.map((each) => passage(each, post.language, numbers)));
  const state = element("p", { className: "quiet", role: "status" }, "Reading the whole post…");
  const others = element("div", {});
  item.append(element("div", { className: "more" }, state, others));
  const flag = post.flags[0].number;
  call("author", { flag }).then(
    (answer) => fill(others, authorsFlags(post, answer.flags)),
    (error) => fill(others, `The author's other flags cannot be shown: ${error.message}.`),
  );
  const answer = await call("post", { flag }, KAFKA_MS).catch((error) => ({ missing: error.message }));
  // It may have been closed meanwhile.
  if (!state.isConnected) return;
  if (answer.post) fill(text, fieldsOf(answer.post, numbers));
  if (answer.missing) fill(state, `This is only the text round its flags: ${answer.missing}.`).className = "warning";
  else state.remove();
  text.querySelector("mark")?.scrollIntoView({ block: "nearest" });
}

function fieldsOf(post, numbers) {
  const name = (text) => element("h3", {}, text);
  const passed = Object.entries(post.passed).flatMap(([field, value]) => [
    name(field),
    element("p", {}, typeof value === "string" ? value : JSON.stringify(value)),
  ]);
  return [...post.passages.flatMap((each) => [name(each.field), passage(each, post.language, numbers)]), ...passed];
}

function authorsFlags(post, flags) {
  if (post.author_id === null) return element("h3", {}, "The post names no author.");
  const items = flags.map((flag) =>
    element(
      "li",
      {},
      passage(flag.passage),
      element(
        "p",
        { className: "about quiet" },
        element("span", {}, `${flag.meaning}, ${when(flag.posted_at)}`),
        flag.verdicts.length ? flag.verdicts.map((verdict) => tag(VERDICTS[verdict])) : tag("waiting"),
      ),
    ),
  );
  items.forEach((item, index) => ofPost(flags[index].post_id, item));
  const title = flags.length ? "This author's latest other flags" : "This author has no other flags.";
  return [element("h3", {}, title), element("ul", { className: "others" }, items)];
}
