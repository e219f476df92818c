import { ask, byId } from "./dom.js";

let earlier = Promise.resolve();

export const reviewer = () => localStorage.getItem("reviewer");

export async function signIn({ needsToken = false } = {}) {
  byId("name").value = reviewer() ?? "";
  byId("token-row").hidden = !needsToken;
  do await ask(byId("sign-in"));
  while (!byId("name").value.trim());
  localStorage.setItem("reviewer", byId("name").value.trim());
  if (needsToken) sessionStorage.setItem("token", byId("token").value);
  byId("who").textContent = reviewer();
}

// One at a time, so that an undo never overtakes its verdict.
export function call(path, body) {
  const answer = earlier.then(() => send(path, body));
  earlier = answer.catch(() => {});
  return answer;
}

async function send(path, body) {
  const token = sessionStorage.getItem("token");
  const response = await fetch(`api/${path}`, {
    method: "POST",
    headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
    body: JSON.stringify({ reviewer: reviewer(), ...body }),
  }).catch(() => Promise.reject(new Error("the review server does not answer")));
  if (response.status === 401) {
    await signIn({ needsToken: true });
    return send(path, body);
  }
  const answer = await response.json().catch(() => ({ error: `HTTP ${response.status}` }));
  if (!response.ok) throw new Error(answer.error);
  return answer;
}
