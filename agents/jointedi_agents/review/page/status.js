// Outages, shown above every screen, and the areas and categories that the server knows.

import { call } from "./api.js";
import { byId, offer, say } from "./dom.js";
import { clearErased } from "./erased.js";
import { counted } from "./words.js";

const OUTAGES = {
  kafka: "Kafka does not answer, so new flags are not arriving.",
  sending: "Kafka is not taking verdicts.",
  deciding: "Kafka is not taking decisions, so the platform does not hear of them. Their topic, or the right to write to it, may be missing.",
  reading: "The flags topic cannot be read, so new flags are not arriving.",
};

export let categories = [];
export let rules = [];
let erasures = 0;

export async function refreshStatus() {
  try {
    const answer = await call("status");
    const { outage, unsent, unsent_decisions, demo, choices } = answer;
    const counts = [unsent_decisions && counted(unsent_decisions, "decision"), unsent && counted(unsent, "verdict")].filter(Boolean);
    const waiting = counts.length ? ` ${counts.join(" and ")} will be sent when Kafka is back.` : "";
    say("outage", outage ? `${OUTAGES[outage]} Your decisions are still saved.${waiting}` : "");
    byId("demo").hidden = !demo;
    categories = choices.category;
    offer(byId("area"), choices.area);
    const lists = [byId("category"), byId("missed-category"), byId("known-categories")];
    for (const list of [...lists, document.querySelector("#correct [name=category]")]) offer(list, categories);
    rules = answer.rules;
    offer(byId("corrected-rule"), rules.map(({ rule }) => rule));
    byId("corrected-rule").parentElement.hidden = !rules.length;
    dispatchEvent(new Event("status"));
    if (answer.erasures !== erasures) await clearErased();
    erasures = answer.erasures;
  } catch (error) {
    say("outage", `This screen is not up to date, and nothing can be saved: ${error.message}.`);
  }
}
