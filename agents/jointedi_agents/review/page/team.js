// Accounts, and who has done how much.

import { call, renewingSession, send, useSession } from "./api.js";
import { button, byId, element, fill, filledIn, say } from "./dom.js";
import { me } from "./session.js";
import { drawTable } from "./table.js";
import { when } from "./words.js";

export async function refreshTeam() {
  const { has_tokens, people } = await call("team");
  byId("add-person").hidden = !has_tokens;
  byId("no-tokens").hidden = has_tokens;
  const columns = [
    { title: "name", of: (row) => row.name },
    has_tokens && { title: "role", of: (row) => row.role ?? "no account" },
    { title: "decisions in 24 hours", of: (row) => row.today, total: true },
    { title: "last decision", of: (row) => row.last_at ?? 0, show: (row) => (row.last_at ? when(row.last_at) : "none") },
    has_tokens && { title: "account", show: (row) => (row.role ? controls(row) : "") },
  ];
  drawTable("people", columns.filter(Boolean), people);
}

function controls({ name, role }) {
  const other = role === "lead" ? "reviewer" : "lead";
  const ends = (path, question) => () => confirm(`${question} Their present token stops working.`) && change(path, { name });
  return [
    button(`Make ${other}`, () => change("team/role", { name, role: other })),
    button("New token", ends("team/token", `Give ${name} a new token?`)),
    button("Remove", ends("team/remove", `Remove the account of ${name}?`)),
  ];
}

// A new token ends the lead's own session. Signing in with it at once keeps the page, and the token, on screen.
async function replaceOwnToken(account) {
  const issued = await send("team/token", account);
  const session = await send("sign-in", { token: issued.token }).catch(() => ({ secret: issued.token }));
  useSession(session.secret);
  return issued;
}

async function change(path, account) {
  try {
    const isOwnToken = path === "team/token" && account.name === me.name;
    const { name, token } = await (isOwnToken ? renewingSession(() => replaceOwnToken(account)) : call(path, account));
    fill(byId("issued"), token ? [`Give ${name} this token. It is shown only now: `, element("code", {}, token)] : []);
    say("problem", "");
    byId("add-person").reset();
    await refreshTeam();
  } catch (error) {
    say("problem", `The account of ${account.name} was not changed: ${error.message}.`);
  }
}

byId("add-person").addEventListener("submit", (event) => {
  event.preventDefault();
  change("team/add", filledIn(event.target));
});
addEventListener("hashchange", () => fill(byId("issued")));
