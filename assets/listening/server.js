// Talks to the server, and keeps trying when it doesn't answer.

import { code, memory, randomToken, remember } from "./memory.js";

const RETRY_MS = 1000;
const PATIENCE_MS = 5000; // with nothing arriving, however long the whole download takes
const MAX_PATIENCE_MS = 60_000;
const OFFLINE = "No connection to the test. Keep this page open: nothing is lost, and it goes on by itself.";
const STALLED = "The test is slow to answer. Keep this page open: nothing is lost, and it is trying again.";
const FAILED = "The server ran into an error, which its terminal shows. Your answers so far are kept.";

/** The server's considered "no", which trying again would not change. */
export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.alreadyAnswered = status === 409;
  }
}

/** One attempt, which throws an AbortError once nothing has arrived for `patience` milliseconds. */
async function attempt(path, body, patience) {
  const stall = new AbortController();
  let timer;
  const keepWaiting = () => {
    clearTimeout(timer);
    timer = setTimeout(() => stall.abort(), patience);
  };
  try {
    keepWaiting();
    const response = await fetch(`/t/${code}${path}`, {
      method: body ? "POST" : "GET",
      headers: { "X-Listener": memory.token ?? "", "Content-Type": "application/json" },
      body: body && JSON.stringify(body),
      signal: stall.signal,
    });
    const reader = response.body.getReader();
    const chunks = [];
    for (;;) {
      keepWaiting();
      const { done, value } = await reader.read();
      if (done) return { status: response.status, content: new Response(new Blob(chunks)) };
      chunks.push(value);
    }
  } finally {
    clearTimeout(timer);
  }
}

/** Repeats until the server answers. Every request is safe to repeat. */
async function request(path, { body, as = "json", patience = PATIENCE_MS } = {}) {
  const banner = document.querySelector("#connection");
  for (;;) {
    let trouble = OFFLINE;
    try {
      const { status, content } = await attempt(path, body, patience);
      if (status === 500) throw new Refusal(FAILED);
      const parsed = await content[status === 200 ? as : "json"]();
      banner.hidden = true;
      if (status === 200) return parsed;
      if (status < 500) throw new Refusal(parsed.error, status);
      trouble = parsed.error;
    } catch (error) {
      if (error instanceof Refusal) throw error;
      if (error.name === "AbortError") {
        trouble = STALLED;
        patience = Math.min(2 * patience, MAX_PATIENCE_MS); // a whole class may be ahead in the queue
      }
    }
    Object.assign(banner, { textContent: trouble, hidden: false });
    // Spread out, so that a whole class doesn't return in the same instant.
    await new Promise((resume) => setTimeout(resume, RETRY_MS * (0.5 + Math.random())));
  }
}

export const fetchState = () => request("/state");
export const submit = (position, answer) => request(`/answer/${position}`, { body: answer });
export const createReadyMade = () => request("", { body: {}, patience: MAX_PATIENCE_MS });

export async function join(pseudonym) {
  // The token is made and kept before it is sent, so a join that is repeated enrols one listener.
  remember({ token: memory.token ?? randomToken() });
  return request("/join", { body: { pseudonym, token: memory.token } });
}

let ahead = null;

/** A trial's audio. The next one's then loads while the listener is busy with this one. */
export async function fetchAudio(position, isLast) {
  const download = (at) => request(`/audio/${at}`, { as: "arrayBuffer" });
  const early = ahead?.position === position ? await ahead.bytes : null;
  const bytes = early ?? (await download(position));
  ahead = isLast ? null : { position: position + 1, bytes: download(position + 1).catch(() => null) };
  return bytes;
}
