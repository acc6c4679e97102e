// One trial on the screen, until it has an answer.

import { Switcher } from "../components/switcher.js";
import { button, element, show, text } from "./elements.js";
import { ABX, MUSHRA } from "./panels.js";
import { memory, remember } from "./memory.js";
import { timeline } from "./timeline.js";

const MAX_COMMENT = 1000;
const HIDDEN_COPY = "One of them is the reference itself, so at least one deserves 100.";
const QUESTIONS = {
  quality: [MUSHRA, "How good is each sound's quality?", `Compare with the reference: listen for distortion, dullness and added noises, and ignore other sources in the background. ${HIDDEN_COPY}`],
  interference: [MUSHRA, "How free is each sound of other sources?", `The reference is one source alone. Judge only how much you hear of the others, and ignore the sound quality. ${HIDDEN_COPY}`],
  abx: [ABX, "Is X the same as A, or as B?", "X is drawn anew in every trial. If you can't tell, guess."],
};

/** Resolves with the answer when the listener submits. Until then, a reload restores their work. */
export function runTrial(state, context, buffers) {
  const [kind, question, advice] = QUESTIONS[state.kind];
  const { position, trials } = state;
  const fresh = { played: buffers.map(() => false), milliseconds: 0, comment: "" };
  const draft = memory.position === position && memory.draft ? memory.draft : fresh;
  const began = Date.now() - draft.milliseconds;
  const switcher = new Switcher(context, buffers);
  const listeners = new AbortController();

  function play(index) {
    if (index >= buffers.length) return;
    switcher.play(index);
    changed();
    // It counts as played only once the browser really lets sound out.
    context.resume().then(() => {
      draft.played[index] = true;
      changed();
    });
  }

  function pause() {
    switcher.pause();
    changed();
  }

  const toggle = (index) => (switcher.playing && switcher.current === index ? pause() : play(index));
  const labels = kind.labels(buffers.length);
  const sounds = labels.map((label, i) => button(label, () => toggle(i), "sound"));
  sounds.forEach((sound, i) => sound.setAttribute("aria-label", `Play ${labels[i]}`));
  const panel = kind.build({ draft, sounds, switcher, play, changed });
  const strip = timeline(switcher, buffers[0], () => toggle(switcher.current));
  const comment = element("input", { placeholder: "Comment (optional)", maxLength: MAX_COMMENT, value: draft.comment });
  comment.setAttribute("aria-label", "Comment");
  comment.oninput = switcher.onended = changed;
  const todo = text("quiet todo");
  const next = button(position ? "Submit" : "Begin the test", null, "primary");
  const keys = { ...strip.keys, ...panel.keys, enter: (event) => event.repeat || next.click() };

  function changed() {
    if (listeners.signal.aborted) return;
    Object.assign(draft, { milliseconds: Math.max(Date.now() - began, 0), comment: comment.value });
    remember({ position, draft });
    sounds.forEach((sound, i) => {
      sound.setAttribute("aria-pressed", switcher.playing && switcher.current === i);
      sound.classList.toggle("unplayed", !draft.played[i]);
    });
    const unplayed = labels.filter((_, i) => !draft.played[i]);
    const unanswered = panel.update();
    todo.textContent = unplayed.length ? `Still to play: ${unplayed.join(", ")}` : unanswered;
    next.disabled = todo.textContent !== "";
  }

  function onKey(event) {
    const key = event.key.toLowerCase();
    const pressesButton = event.target.tagName === "BUTTON" && (key === " " || key === "enter");
    const isBrowsers = event.metaKey || (event.ctrlKey !== event.altKey && !"[]".includes(key));
    if (event.target === comment || pressesButton || isBrowsers || !Object.hasOwn(keys, key)) return;
    event.preventDefault();
    keys[key](event);
  }
  document.addEventListener("keydown", onKey, { signal: listeners.signal });
  document.addEventListener("visibilitychange", () => document.hidden && pause(), { signal: listeners.signal });

  const sheet = element(
    "fieldset",
    {},
    strip.node,
    ...panel.nodes,
    element("div", { className: "finish" }, comment, todo, next),
  );
  const screen = show(
    element("progress", { max: trials, value: Math.max(position - 1, 0) }),
    text("stage", position ? `Trial ${position} of ${trials}` : "Training: this one doesn't count"),
    element("h1", {}, question),
    text("quiet", position ? advice : `${advice} ${kind.training}`),
    sheet,
    text("quiet keys", `Keys: ${kind.shortcuts} · Space pause · L loop · [ ] its ends · Enter submit`),
  );
  changed();

  function stop() {
    listeners.abort();
    switcher.close();
  }
  screen.onabort = stop;

  return new Promise((resolve) => {
    next.onclick = () => {
      changed();
      stop();
      sheet.disabled = true;
      todo.textContent = "Sending…";
      resolve(draft);
    };
  });
}
