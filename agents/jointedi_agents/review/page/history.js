// Past decisions: finding one, and correcting it.

import { call } from "./api.js";
import { ask, button, byId, element, fill, filledIn, ofPost, say, tag } from "./dom.js";
import { clearErased } from "./erased.js";
import { passage } from "./passage.js";
import { randomId, tab } from "./remembered.js";
import { save } from "./saving.js";
import { ACTIONS, counted, naming, shortened, VERDICTS, when } from "./words.js";

let searches = 0;

export async function refreshHistory(before = null) {
  const asked = ++searches;
  const answer = await call("history", { ...filledIn(byId("search")), before });
  if (asked !== searches) return;
  const entries = answer.decisions.map(entry);
  if (before) byId("decisions").append(...entries);
  else fill(byId("decisions"), entries.length ? entries : element("p", { className: "quiet" }, "No decision fits."));
  byId("older").hidden = !answer.before;
  byId("older").onclick = () => search(answer.before);
}

const search = (before) => refreshHistory(before).catch((error) => say("problem", `No search: ${error.message}.`));

function entry(decision) {
  const [first, ...others] = decision.verdicts;
  const by = decision.corrected_by ? `${decision.corrected_by}, correcting ${decision.reviewer}` : decision.reviewer;
  const rest = element("details", {}, element("summary", {}, `and ${counted(others.length, "more flag")}`));
  const list = () => {
    rest.append(...others.map((verdict) => verdictLines(decision, verdict, true)));
    clearErased().catch(() => {});
  };
  rest.addEventListener("toggle", list, { once: true });
  return element(
    "section",
    { className: "decision" },
    element(
      "div",
      { className: "heading" },
      element("h2", {}, VERDICTS[decision.verdict]),
      [decision.category, decision.intent, decision.action, decision.rule].filter(Boolean).map((word) => tag(word)),
      decision.proposes_term && tag("proposes a term", "note"),
      element("span", { className: "end quiet" }, `${by}, ${when(decision.reviewed_at)}`),
      decision.replaced
        ? tag("replaced since", "note")
        : button(others.length ? "Correct all" : "Correct", () => correct(decision, decision.verdicts)),
    ),
    verdictLines(decision, first, others.length > 0),
    others.length > 0 && rest,
  );
}

function verdictLines(decision, verdict, isOneOfMany) {
  const author = verdict.author_id ? `, by ${shortened(verdict.author_id)}` : "";
  const lines = [
    passage(verdict.passage),
    element(
      "p",
      { className: "about quiet" },
      element("bdi", {}, `post ${shortened(verdict.post_id)}${author}`),
      verdict.meaning && element("span", {}, `meaning: ${verdict.meaning}`),
      verdict.text_dropped && tag("the post was deleted, and its text dropped", "note"),
      isOneOfMany && !decision.replaced && button("Correct this one", () => correct(decision, [verdict])),
    ),
  ];
  return ofPost(verdict.post_id, element("div", {}, lines));
}

async function correct(decision, verdicts) {
  const form = byId("correct").firstElementChild;
  const name = naming(verdicts[0].marked, verdicts.map((verdict) => verdict.post_id));
  form.reset();
  const { verdict: sense, action } = form.elements;
  sense.value = decision.verdict;
  // A new sense or action sets the other to fit, and the moderator may then change that.
  sense.onchange = () => sense.value === "literal" && decision.action && (action.value = "left up");
  action.onchange = () => ["removed", "restricted", "reached out"].includes(action.value) && (sense.value = "euphemistic");
  fill(ofPost(verdicts[0].post_id, byId("correct-title")), `Correct ${name}`);
  if (!(await ask(byId("correct")))) return;
  const body = { tab, id: randomId(), serials: verdicts.map((verdict) => verdict.serial), ...filledIn(form) };
  const label = [VERDICTS[body.verdict], body.verdict !== "withdrawn" && ACTIONS[body.action], name].filter(Boolean).join(", ");
  await save({ path: "correct", body, label, post: verdicts[0].post_id, saidIn: "history-said" });
  await search();
}

byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  say("problem", "");
  search();
});
