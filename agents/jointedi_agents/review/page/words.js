// Numbers, times and verdicts in words.

export const VERDICTS = { euphemistic: "Confirmed", literal: "Everyday sense", unclear: "Unclear", withdrawn: "Withdrawn" };

// The term of a flag whose span is a whole sentence. The lexicon has no such entry.
export const NO_TERM = "(no term)";
export const termName = (term) => (term === NO_TERM ? "(a person at risk, with no term)" : term);

// By a verdict's `action`.
export const ACTIONS = { removed: "Remove", restricted: "Restrict", "left up": "Leave up", escalated: "Escalate", "reached out": "Reach out" };

export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;

// Of seconds since 1970, or of a platform's own text.
export function when(time) {
  const date = new Date(typeof time === "number" ? time * 1000 : time);
  return isNaN(date) ? String(time) : date.toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}

export function age(since) {
  const minutes = Math.max(0, Math.floor((Date.now() / 1000 - since) / 60));
  if (minutes < 120) return minutes ? `${minutes} min` : "under 1 min";
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)} h` : `${Math.floor(minutes / 1440)} days`;
}

export function duration(seconds) {
  const [size, unit] = [[86_400, "days"], [3600, "h"], [60, "min"]].find(([size]) => seconds >= 2 * size) ?? [1, "s"];
  return `${(seconds / size).toLocaleString([], { maximumFractionDigits: size > 1 ? 1 : 0 })} ${unit}`;
}

export const shortened = (text, most = 40) => ([...text].length > most ? `…${[...text].slice(-most).join("")}` : text);

// Such as “weed” in post 7 and 2 more.
export function naming(term, postIds) {
  const [first, ...others] = new Set(postIds);
  return `“${shortened(term)}” in post ${shortened(first)}${others.length ? ` and ${others.length} more` : ""}`;
}
