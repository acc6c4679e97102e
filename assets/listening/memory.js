// What this browser keeps for one test: who is listening, their unsent work, and who stepped aside.
// One tab at a time has the test, so two can't enrol or answer side by side.

export const code = location.pathname.split("/")[2].toLowerCase();

const KEY = `ubss/${code}`;
const TAB_KEY = `${KEY}/tab`;

/** crypto.randomUUID would need HTTPS. */
export function randomToken() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

// Where storage is blocked the test still works, but a reload starts it again.
function read(key) {
  try {
    return JSON.parse(localStorage.getItem(key));
  } catch {
    return null;
  }
}

function write(key, value) {
  try {
    localStorage.setItem(key, JSON.stringify(value));
  } catch {
    // see read()
  }
}

const thisTab = randomToken();
write(TAB_KEY, thisTab);
const hasTheTest = () => (read(TAB_KEY) ?? thisTab) === thisTab;

export class Superseded extends Error {}

let stepBack;

/** Rejects once another tab has opened the test. */
export const superseded = new Promise((_, reject) => (stepBack = () => reject(new Superseded())));
superseded.catch(() => {}); // a test that is over has nothing left to stop

// A sleeping tab misses `storage`, so it looks again when it wakes.
for (const name of ["storage", "pageshow", "focus"]) addEventListener(name, () => hasTheTest() || stepBack());

/** {token, pseudonym, levelSet, position, draft}, and in `waiting` the same for each who stepped aside. */
export let memory = read(KEY) ?? {};

let reloading = false;

function store(next) {
  if (!hasTheTest()) stepBack();
  else if (!reloading) write(KEY, (memory = next));
}

export const remember = (changes) => store({ ...memory, ...changes });

function reloadWith(next) {
  store(next);
  reloading = true; // a trial saves once more as its page goes, which must not reach the next listener
  location.reload();
}

/** Makes room for another listener. One who has trials left can come back to their place. */
export function stepAside(hasTrialsLeft) {
  const { waiting = [], ...listener } = memory;
  reloadWith({ waiting: hasTrialsLeft ? [listener, ...waiting] : waiting });
}

export function comeBack(listener) {
  reloadWith({ ...listener, waiting: memory.waiting.filter((other) => other !== listener) });
}
