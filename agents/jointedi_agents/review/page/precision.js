// Precision by term, by week, and of the terms that are clearly of little use.

import { drawTable } from "./table.js";
import { termName } from "./words.js";

const percent = (share) => `${Math.round(100 * share)}%`;
const share = ([, right, wrong]) => right / (right + wrong);
const TERM = { title: "term", of: ([term]) => termName(term) };
const MONDAY = { title: "week from", of: ([start]) => new Date(1000 * start).toISOString().slice(0, 10) };
const INTERVAL = { title: "95% interval", of: (row) => row[3], show: (row) => `${percent(row[3])} to ${percent(row[4])}` };
const figures = ({ total }) => [
  { title: "right", of: (row) => row[1], total },
  { title: "wrong", of: (row) => row[2], total },
  { title: "precision", of: share, show: (row) => percent(share(row)) },
];

// `switchFor` makes a term's button. Only a lead gets `switched_off`, and the buttons.
export function drawPrecision({ precision, weeks, of_little_use, switched_off }, switchFor) {
  const isOff = (term) => Boolean(switched_off?.includes(term));
  const lexicon = switched_off ? [{ title: "lexicon", show: ([term]) => switchFor(term, isOff(term)) }] : [];
  const withInterval = [...figures({ total: false }), INTERVAL];
  drawTable("precision", [TERM, ...figures({ total: true }), ...lexicon], precision);
  drawTable("weeks", [MONDAY, ...withInterval], weeks);
  drawTable("of-little-use", [TERM, ...withInterval, ...lexicon], of_little_use.filter(([term]) => !isOff(term)));
}
