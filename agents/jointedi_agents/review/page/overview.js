// Totals, the queue's age, rising terms and precision.

import { call } from "./api.js";
import { drawChart, swatch } from "./chart.js";
import { button, byId, element, fill, say } from "./dom.js";
import { drawPrecision } from "./precision.js";
import { rememberChoice } from "./remembered.js";
import { drawTable } from "./table.js";
import { age, duration, NO_TERM, termName } from "./words.js";

// It reads every verdict.
const PATIENCE_MS = 60_000;
const TOTALS = { flags: "flags in this period", decisions: "decisions in this period", waiting: "flags waiting now" };

const text = (title, index) => ({ title, of: (row) => row[index] });
const termColumn = { title: "term", of: ([term]) => termName(term) };
const count = (title, index) => ({ ...text(title, index), total: true });

export async function refreshOverview() {
  const hours = byId("hours").value;
  const data = await call("overview", { hours: Number(hours) }, PATIENCE_MS);
  if (hours !== byId("hours").value || byId("overview-view").hidden) return;
  const figures = Object.entries(TOTALS).map(([name, words]) =>
    element("div", {}, element("dt", {}, words), element("dd", {}, data.totals[name].toLocaleString())),
  );
  fill(byId("totals"), figures);
  drawChart(data.chart);
  const oldest = { title: "oldest", of: (row) => -row[2], show: (row) => age(row[2]) };
  drawTable("areas", [text("area", 0), count("flags", 1), oldest], data.areas);
  const category = { ...text("category", 0), show: ([name]) => [swatch(name), name] };
  drawTable("categories", [category, count("flags", 1)], data.categories);
  drawTable("rising", [termColumn, count("this period", 1), count("the one before", 2)], data.rising);
  const wait = (title, index) => ({ ...text(title, index), show: (row) => duration(row[index]) });
  const urgency = { title: "urgency", of: (row) => row[1].replace("_", " ") };
  drawTable("waits", [text("area", 0), urgency, count("posts", 2), wait("median", 3), wait("90% within", 4)], data.time_to_decision);
  drawPrecision(data, switchFor);
}

function switchFor(term, isOff) {
  if (term === NO_TERM) return "always on";
  const way = isOff ? "on" : "off";
  return button(`Switch ${way}`, async () => {
    try {
      await call(`terms/switch-${way}`, { term });
      say("overview-said", `“${term}” is switched ${way}. Agents follow within seconds.`);
      say("problem", "");
      await refreshOverview();
    } catch (error) {
      say("problem", `Switching “${term}” ${way} did not work: ${error.message}.`);
    }
  });
}

rememberChoice("hours", () => dispatchEvent(new Event("refresh")));
