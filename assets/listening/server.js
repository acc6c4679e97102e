// Talks to the server, and remembers on this device who the listener is and what they have not yet sent.

export const code = location.pathname.split("/")[2].toLowerCase();

const RETRY_MS = 1000;
const PATIENCE_MS = { json: 15_000, arrayBuffer: 180_000 };
const OFFLINE = "No connection to the test. Keep this page open: nothing is lost, and it goes on by itself.";
const FAILED = "The server ran into an error, which its terminal shows. Your answers so far are kept.";

/** The server's considered "no", which trying again would not change. */
export class Refusal extends Error {}

function load() {
  try {
    return JSON.parse(localStorage.getItem(`ubss/${code}`)) ?? {};
  } catch {
    return {}; // storage is blocked: the test works, but a reload starts it again
  }
}

export let memory = load();

export function remember(changes) {
  memory = { ...memory, ...changes };
  try {
    localStorage.setItem(`ubss/${code}`, JSON.stringify(memory));
  } catch {
    // as in load()
  }
}

/** Repeats until the server answers. Every request is safe to repeat. */
async function request(path, { body, as = "json", patience = PATIENCE_MS[as] } = {}) {
  const banner = document.querySelector("#connection");
  for (;;) {
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), patience);
    let trouble = OFFLINE;
    try {
      const response = await fetch(`/t/${code}${path}`, {
        method: body ? "POST" : "GET",
        headers: { "X-Listener": memory.token ?? "", "Content-Type": "application/json" },
        body: body && JSON.stringify(body),
        signal: deadline.signal,
      });
      if (response.status === 500) throw new Refusal(FAILED);
      const content = await response[response.ok ? as : "json"]();
      banner.hidden = true;
      if (response.ok) return content;
      if (response.status < 500) throw new Refusal(content.error);
      trouble = content.error;
    } catch (error) {
      if (error instanceof Refusal) throw error;
    } finally {
      clearTimeout(timer);
    }
    Object.assign(banner, { textContent: trouble, hidden: false });
    // Spread out, so that a whole class doesn't return in the same instant.
    await new Promise((resume) => setTimeout(resume, RETRY_MS * (0.5 + Math.random())));
  }
}

export const fetchState = () => request("/state");
export const submit = (position, answer) => request(`/answer/${position}`, { body: answer });
export const createReadyMade = () => request("", { body: {}, patience: PATIENCE_MS.arrayBuffer });

export function join(pseudonym) {
  // The token is made and kept before it is sent, so a join that is repeated enrols one listener.
  // crypto.randomUUID would need HTTPS.
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  const token = memory.token ?? Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  remember({ token });
  return request("/join", { body: { pseudonym, token } });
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
