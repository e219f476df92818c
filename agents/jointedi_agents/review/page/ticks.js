// Which flags of the case a decision covers.

import { byId, say } from "./dom.js";
import { counted } from "./words.js";

const card = byId("case");
// Rows that must have been in view before a decision covers them.
let unseen = new Set();

const rows = () => [...card.querySelectorAll(".post:not(.gone) .flag")];
const isTicked = (row) => row.querySelector("input")?.checked ?? true;
const numberOf = (row) => Number(row.dataset.number);

export const tickedFlags = () => rows().filter(isTicked).map(numberOf);

export const toggleTick = (place) => card.querySelector(`.flag[data-place="${place}"] input`)?.click();

// For when the case is next drawn, such as after a reload. `flags` lists those to tick as `only`, or the others as `allBut`.
export const rememberTicks = (caseId, flags) => sessionStorage.setItem("ticks", JSON.stringify({ caseId, ...flags }));
export const forgetTicks = () => sessionStorage.removeItem("ticks");

// A wave is too long to read, so one row of each of its terms will do.
export function startTicks(shown) {
  const { caseId, only, allBut } = JSON.parse(sessionStorage.getItem("ticks")) ?? {};
  card.dataset.id = shown?.id ?? "";
  if (shown && caseId === shown.id) {
    const named = new Set(only ?? allBut);
    for (const tick of card.querySelectorAll("input")) tick.checked = named.has(numberOf(tick.closest(".flag"))) === Boolean(only);
  }
  const firstOfEachTerm = new Map(rows().reverse().map((row) => [row.dataset.term, row]));
  unseen = new Set(shown?.kind === "wave" ? [...firstOfEachTerm.values()].reverse() : rows());
  noteSeen();
  showCover();
}

// True if it had to scroll to a ticked flag that has not been in view.
export function revealUnseen() {
  noteSeen();
  const row = [...unseen].find((each) => each.isConnected && isTicked(each));
  row?.scrollIntoView({ block: "center" });
  unseen.delete(row);
  return Boolean(row);
}

export function showCover() {
  const ticked = rows().filter(isTicked);
  const posts = new Set(ticked.map((row) => row.closest(".post"))).size;
  const cover = `${ticked.length.toLocaleString()} of ${counted(rows().length, "flag")} ticked, in ${counted(posts, "post")}`;
  say("cover", card.querySelector("input") ? cover : "");
  dispatchEvent(new Event("ticked"));
}

function noteSeen() {
  const frame = card.getBoundingClientRect();
  for (const row of unseen) {
    const { top, height } = row.getBoundingClientRect();
    if (height && top >= frame.top && top + Math.min(height, 20) <= frame.bottom) unseen.delete(row);
  }
}

card.addEventListener("scroll", noteSeen, { passive: true });
// A case may have been drawn while another screen was open.
new ResizeObserver(noteSeen).observe(card);
card.addEventListener("change", () => {
  rememberTicks(Number(card.dataset.id), { allBut: rows().filter((row) => !isTicked(row)).map(numberOf) });
  showCover();
});
