// Requests to the review server.

const PATIENCE_MS = 10_000;

// The server said no, and would say so again. After any other error, what became of the request is unknown.
export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

let secret = localStorage.getItem("session");
let signedOut = null;
let renewal = null;

export function useSession(newSecret) {
  secret = newSecret;
  if (secret) localStorage.setItem("session", secret);
  else localStorage.removeItem("session");
}

export const whenSignedOut = (leave) => (signedOut = leave);

// `work` ends this session and begins another. Requests that are refused in between wait for it.
export function renewingSession(work) {
  const done = work();
  renewal = done.catch(() => {});
  return done;
}

const post = (path, body, options) =>
  fetch(`api/${path}`, {
    method: "POST",
    headers: { "Content-Type": "application/json", ...(secret && { Authorization: `Bearer ${secret}` }) },
    body: JSON.stringify(body),
    ...options,
  });

// It goes on after the page has gone, and no one waits for its answer.
export const sendAndLeave = (path, body) => post(path, body, { keepalive: true }).catch(() => {});

export async function send(path, body = {}, patience = PATIENCE_MS) {
  let response, text;
  try {
    response = await post(path, body, { signal: AbortSignal.timeout(patience) });
    text = await response.text();
  } catch {
    throw new Error("the review server does not answer");
  }
  // A proxy in between answers in its own way, and even with 200.
  const isOurs = response.headers.get("Content-Type")?.startsWith("application/json");
  if (!isOurs) throw new Error(`the review server does not answer (HTTP ${response.status})`);
  const answer = JSON.parse(text);
  if (response.ok) return answer;
  const reason = answer.error ?? `HTTP ${response.status}`;
  throw response.status < 500 ? new Refusal(reason, response.status) : new Error(reason);
}

export async function call(path, body, patience) {
  const used = secret;
  try {
    return await send(path, body, patience);
  } catch (error) {
    if (error.status !== 401) throw error;
    await renewal;
    if (secret && secret !== used) return call(path, body, patience);
    // It never resolves: the page is loaded afresh, and sends again what was not saved.
    return new Promise(signedOut);
  }
}
