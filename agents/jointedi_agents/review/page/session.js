// Signing in and out.

import { sendAndLeave, send, useSession, whenSignedOut } from "./api.js";
import { byId, element, fill, filledIn, say } from "./dom.js";
import { tab } from "./remembered.js";

// The name and role of whoever this page belongs to. For anyone else it is loaded afresh.
export const me = {};

export async function startSession() {
  const session = await send("session");
  Object.assign(me, session.me ?? (await signIn(session.sign_in)));
  fill(byId("who"), `${me.name}, ${me.role}`);
  for (const part of document.querySelectorAll("[data-leads]")) part.hidden = me.role !== "lead";
  byId("sign-out").hidden = session.sign_in === "proxy";
}

function signIn(method) {
  const [dialog, form] = [byId("sign-in"), byId("sign-in").firstElementChild];
  for (const way of ["name", "token"]) byId(`${way}-row`).hidden = form.elements[way].disabled = method !== way;
  const reason = sessionStorage.getItem("signed out") ?? "";
  sessionStorage.removeItem("signed out");
  say("sign-in-problem", method === "proxy" ? "Open this page through your team's sign-in address." : reason);
  dialog.onclose = () => dialog.showModal();
  dialog.showModal();
  return new Promise((resolve) => {
    form.onsubmit = async (event) => {
      event.preventDefault();
      try {
        if (method === "proxy") return location.reload();
        useSession((await send("sign-in", filledIn(form))).secret);
        resolve((await send("session")).me);
        dialog.onclose = null;
        dialog.close();
        form.reset();
      } catch (error) {
        say("sign-in-problem", `Not signed in: ${error.message}.`);
      }
    };
  });
}

// The page is emptied first, since a server that hangs would leave it on screen for as long as the reload takes.
function leave() {
  if (byId("signed-out")) return;
  const parts = element("div", { hidden: true }, [...document.body.children]);
  for (const dialog of parts.querySelectorAll("dialog")) Object.assign(dialog, { onclose: null }).close("");
  fill(document.body, element("main", { id: "signed-out" }, "You are signed out."), parts);
  for (const part of parts.querySelectorAll("[data-post], #issued")) fill(part);
  // Once the emptied page has been drawn. A hidden tab draws nothing.
  setTimeout(() => location.reload(), 50);
}

whenSignedOut(() => {
  if (!byId("signed-out")) {
    sessionStorage.setItem("signed out", "Your session has ended. Sign in again, and what waits to be saved will be.");
  }
  leave();
});
// Another tab has signed out, or in.
addEventListener("storage", ({ key }) => key === "session" && leave());
byId("sign-out").addEventListener("click", () => {
  sendAndLeave("sign-out", { tab });
  useSession(null);
  for (const key of ["showing", "ticks"]) sessionStorage.removeItem(key);
  leave();
});
