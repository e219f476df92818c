// The rule that a removal or a restriction will name.

import { choose } from "./choices.js";
import { byId, fill } from "./dom.js";
import { showing, tickedIn } from "./queue.js";
import { rules } from "./status.js";

// By the moderator, for one case.
let chosen = {};

const isFor = (rule, area) => rule.areas.some((each) => `${area}.`.startsWith(`${each}.`));

// The one that was chosen, or else the team's first that is for an area of every ticked post.
export function currentRule() {
  if (!showing) return null;
  if (chosen.caseId === showing.id) return chosen.rule;
  const byUrgency = (post) => post.flags.toSorted((one, other) => other.priority - one.priority);
  const posts = tickedIn(showing).map(byUrgency);
  const fitsAll = (rule) => posts.every((flags) => flags.some((flag) => isFor(rule, flag.area)));
  const fitting = (posts[0] ?? []).flatMap((flag) => rules.filter((rule) => isFor(rule, flag.area)));
  return fitting.find(fitsAll)?.rule ?? null;
}

// Resolves to whether one was chosen.
export async function chooseRule() {
  const caseId = showing.id;
  const rule = await choose("Which rule does it break?", rules.map(({ rule }) => [rule, rule]));
  if (rule) chosen = { caseId, rule };
  showRule();
  return Boolean(rule);
}

function showRule() {
  byId("rule").hidden = !rules.length || !showing;
  fill(byId("rule-name"), currentRule() ?? "to be chosen");
}

for (const kind of ["ticked", "status"]) addEventListener(kind, showRule);
