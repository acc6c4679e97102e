// A listener's way through a test: pseudonym, level check, training, trials, thanks.
// The server says which trial is next, so a reload lands where the listener was.

import { Switcher } from "../components/switcher.js";
import { button, element, show, text } from "./elements.js";
import { code, comeBack, memory, remember, stepAside, Superseded, superseded } from "./memory.js";
import * as server from "./server.js";
import { runTrial } from "./trial.js";

const MAX_PSEUDONYM = 40;

const message = (heading, words, ...more) =>
  show(element("section", {}, element("h1", {}, heading), text("", words), ...more));

/** Every wait goes through this, so that a tab goes no further once another has the test. */
const inThisTab = (promise) => Promise.race([superseded, promise]);

function welcome(state) {
  const name = element("input", { id: "pseudonym", required: true, maxLength: MAX_PSEUDONYM, autocomplete: "off" });
  const start = element("button", { className: "primary" }, "Start");
  const problem = text("problem");
  const label = element("label", { htmlFor: name.id }, "Choose a pseudonym");
  const form = element("form", {}, label, name, start, problem);
  const returns = (memory.waiting ?? []).map((listener) =>
    button(`Continue as ${listener.pseudonym}`, () => comeBack(listener), "return"),
  );
  const length = `${state.trials} ${state.trials === 1 ? "trial" : "trials"}`;
  message(
    state.title,
    `Put on headphones. After a level check and a practice round, you will hear ${length}.`,
    form,
    ...returns,
    text("quiet", "Only your pseudonym, your answers and the time they took are stored. If you are interrupted, open this link again in the same browser."),
  );
  return new Promise((resolve) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      start.disabled = true;
      server.join(name.value).then(resolve, (refusal) => {
        problem.textContent = refusal.message;
        start.disabled = false;
      });
    };
  });
}

function checkLevel(context, buffer) {
  const switcher = new Switcher(context, [buffer]);
  switcher.setLoop(0, buffer.duration);
  return new Promise((resolve) => {
    const done = button("The level is comfortable", resolve, "primary");
    const listen = button("Play the sound", () => {
      if (switcher.playing) switcher.pause();
      else switcher.play(0);
      listen.setAttribute("aria-pressed", switcher.playing);
      done.disabled = false;
    }, "sound");
    done.disabled = true;
    const screen = message(
      "Set the level",
      "Turn your volume down, play the sound, and turn it up until it is comfortable. You should hear it in both ears. Then leave the volume alone.",
      element("div", { className: "controls" }, listen, done),
      text("quiet", "No sound on a phone? Check its silent switch and its media volume."),
    );
    screen.onabort = () => switcher.close();
  });
}

/** The sounds arrive end to end in one file, a whole number of seconds apart. */
async function loadSounds({ position, trials, trial }, context) {
  const all = await context.decodeAudioData(await server.fetchAudio(position, position === trials));
  const { sampleRate, numberOfChannels } = all;
  const length = Math.round(trial.seconds * sampleRate);
  return Array.from({ length: trial.sounds }, (_, i) => {
    const sound = new AudioBuffer({ length, sampleRate, numberOfChannels });
    for (let channel = 0; channel < numberOfChannels; channel++) {
      sound.copyToChannel(all.getChannelData(channel).subarray(i * trial.stride * sampleRate), channel);
    }
    return sound;
  });
}

async function takeTest() {
  let state = await inThisTab(server.fetchState());
  document.title = state.title;
  if (state.open && !state.pseudonym) state = await inThisTab(welcome(state));
  document.querySelector("#title").textContent = state.title;
  if (state.pseudonym) {
    remember({ pseudonym: state.pseudonym });
    const notYou = button("Not you?", () => stepAside(Boolean(state.trial)), "link");
    document.querySelector("#listener").append(element("bdi", {}, state.pseudonym), notYou);
  }
  if (navigator.audioSession) navigator.audioSession.type = "playback"; // or iOS's silent switch mutes it
  const context = new AudioContext({ latencyHint: "balanced" }); // the smallest buffers crackle on phones
  while (state.open && state.trial) {
    message("Loading the sounds…", "", element("progress"));
    const buffers = await inThisTab(loadSounds(state, context));
    if (state.position === 0 && !memory.levelSet) {
      await inThisTab(checkLevel(context, buffers[0]));
      remember({ levelSet: true });
    }
    const answer = await inThisTab(runTrial(state, context, buffers));
    state = await inThisTab(server.submit(state.position, answer));
  }
  if (state.position > state.trials) message("Thank you", "All your answers are saved. You can close this page.");
  else message("This test is closed", "It takes no more answers. Any that you submitted are saved.");
}

async function openReadyMade() {
  message("Preparing the test…", "Four methods are separating four voices. It takes a few seconds.", element("progress"));
  location.replace(`/t/${(await server.createReadyMade()).code}`);
}

function explain(error) {
  const reload = (label) => button(label, () => location.reload(), "primary");
  document.querySelector("#listener").replaceChildren();
  if (error instanceof Superseded) {
    message("This test is open in another tab", "Go on there, or bring it back here. Nothing is lost.", reload("Continue here"));
  } else if (error.alreadyAnswered) {
    message("That trial was already answered", error.message, reload("Go on"));
  } else if (error instanceof server.Refusal) {
    message("The test can't go on", error.message, reload("Try again"));
  } else {
    message("The test can't go on", `This browser can't play it (${error.message}). Try a newer one.`, reload("Try again"));
  }
}

export const start = () => (code === "ready-made" ? openReadyMade() : takeTest()).catch(explain);
