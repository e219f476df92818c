// Precision by week, and the terms that are clearly of little use, each with its interval.

import { drawTable } from "./table.js";

const percent = (share) => `${Math.round(100 * share)}%`;
const share = ([, right, wrong]) => right / (right + wrong);
const FIGURES = [
  { title: "right", of: (row) => row[1] },
  { title: "wrong", of: (row) => row[2] },
  { title: "precision", of: share, show: (row) => percent(share(row)) },
  { title: "95% interval", of: (row) => row[3], show: (row) => `${percent(row[3])} to ${percent(row[4])}` },
];

// `switchFor` makes a term's button, which only a lead gets.
export function drawEvidence({ weeks, of_little_use, switched_off }, switchFor) {
  const monday = { title: "week from", of: ([start]) => new Date(1000 * start).toISOString().slice(0, 10) };
  drawTable("weeks", [monday, ...FIGURES], weeks);
  const columns = [{ title: "term", of: ([term]) => term }, ...FIGURES];
  if (switched_off) columns.push({ title: "lexicon", show: ([term]) => switchFor(term, false) });
  drawTable("of-little-use", columns, of_little_use.filter(([term]) => !switched_off?.includes(term)));
}
