// What the player and the mixing desk share: their sounds, the play button, the position and the number keys.

import { add } from "./elements.js";
import { Switcher } from "./switcher.js";

/** From a 4-byte length, a JSON header, each track's channels as 16-bit samples, then 8-bit spectrograms. */
export function unpack(data) {
  const { buffer } = new Uint8Array(data);
  const start = 4 + new DataView(buffer).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(buffer.slice(4, start)));
  const end = start + 2 * header.length * header.tracks.reduce((sum, track) => sum + track.width, 0);
  const samples = new Int16Array(buffer.slice(start, end));
  const area = header.picture ? header.picture[0] * header.picture[1] : 0;
  let row = 0;
  header.tracks.forEach((track, i) => {
    track.channels = Array.from({ length: track.width }, () => samples.subarray(row * header.length, ++row * header.length));
    track.levels = new Uint8Array(buffer, end + i * area, area);
  });
  return header;
}

/** Left above right, if there are two channels. */
export function drawWaveform(parent, { channels, colour }) {
  const [width, height] = [600, 88];
  const pen = add(parent, "canvas", "", { width, height }).getContext("2d");
  const lane = height / channels.length;
  pen.fillStyle = colour;
  channels.forEach((samples, row) => {
    for (let x = 0; x < width; x++) {
      let [low, high] = [0, 0];
      for (let i = Math.floor((x * samples.length) / width); i < ((x + 1) * samples.length) / width; i++) {
        [low, high] = [Math.min(low, samples[i]), Math.max(high, samples[i])];
      }
      pen.fillRect(x, (row + 0.5) * lane - (high / 65536) * lane - 0.5, 1, ((high - low) / 65536) * lane + 1);
    }
  });
}

/** A subclass has `draw()`, `press(index)` for a number key, and `wire()`, which returns its buffers and output. */
export class Transport {
  constructor(parent, hint) {
    this.root = add(parent, "div", "ubss-player");
    this.root.player = this;
    this.controls = add(this.root, "div", "ubss-transport");
    this.button = add(this.controls, "button", "ubss-play", { textContent: "Play", onclick: () => this.toggle() });
    this.bar = add(this.controls, "input", "", { type: "range", min: 0, max: 1, step: 0.001, value: 0, ariaLabel: "Position" });
    this.bar.oninput = () => this.seek(this.bar.value * this.seconds);
    this.clock = add(this.controls, "span", "ubss-clock");
    add(this.controls, "span", "ubss-hint", { textContent: hint });
    this.list = add(this.root, "div", "ubss-player");
    this.selected = 0;
    this.resumeAt = 0;
    document.onkeydown = pressNumber;
  }

  get playing() {
    return Boolean(this.switcher?.playing);
  }

  get position() {
    return this.switcher?.position ?? this.resumeAt;
  }

  // New sounds take over at the same position, so that a change of settings is heard at once.
  load(sounds) {
    const { playing, position } = this;
    this.release();
    this.sounds = sounds;
    this.seconds = sounds.length / sounds.rate;
    this.resumeAt = position < this.seconds ? position : 0;
    this.selected = Math.min(this.selected, sounds.tracks.length - 1);
    this.draw();
    if (playing) this.play(this.selected);
    this.refresh();
  }

  play(index) {
    if (!this.sounds) return;
    for (const { player } of document.querySelectorAll(".ubss-player")) {
      if (player !== this && player?.playing) player.toggle();
    }
    if (navigator.audioSession) navigator.audioSession.type = "playback"; // or iOS's silent switch mutes it
    if (!this.switcher) this.connect();
    this.context.resume();
    this.selected = index;
    this.switcher.play(index);
    this.refresh();
  }

  // Browsers let sound start only after a click. At the sounds' own rate, the context resamples once and well.
  connect() {
    if (this.context?.sampleRate !== this.sounds.rate) {
      this.context?.close();
      this.context = new AudioContext({ sampleRate: this.sounds.rate });
    }
    const { buffers, output, loops } = this.wire();
    this.switcher = new Switcher(this.context, buffers, output);
    if (loops) this.switcher.setLoop(0, this.seconds);
    this.switcher.seek(this.resumeAt);
  }

  bufferOf(channels) {
    const buffer = this.context.createBuffer(channels.length, this.sounds.length, this.sounds.rate);
    channels.forEach((samples, row) => {
      const channel = buffer.getChannelData(row);
      for (let i = 0; i < samples.length; i++) channel[i] = samples[i] / 32768;
    });
    return buffer;
  }

  toggle() {
    if (this.playing) this.switcher.pause();
    else this.play(this.selected);
    this.refresh();
  }

  seek(seconds) {
    this.resumeAt = seconds;
    this.switcher?.seek(seconds);
    this.refresh();
  }

  refresh() {
    cancelAnimationFrame(this.frame);
    if (!this.sounds) return;
    this.button.textContent = this.playing ? "Pause" : "Play";
    this.bar.value = this.position / this.seconds;
    this.clock.textContent = `${this.position.toFixed(1)} / ${this.seconds.toFixed(1)} s`;
    this.root.style.setProperty("--played", `${(100 * this.position) / this.seconds}%`);
    if (this.playing) this.frame = requestAnimationFrame(() => this.refresh());
  }

  release() {
    this.switcher?.close();
    this.switcher = null;
  }

  /** A component's clean-up, which Streamlit also calls when it only brings new data. */
  closeIfGone() {
    setTimeout(() => {
      if (this.root.isConnected) return;
      this.release();
      if (this.context?.state !== "closed") this.context?.close();
    });
  }
}

// A number goes to the player that has the focus, or else to the first one in sight.
function pressNumber(event) {
  const typing = event.target.matches("textarea, input:not([type=range], [type=radio], [type=checkbox])");
  if (typing || event.ctrlKey || event.metaKey || event.altKey || !/^[1-9]$/.test(event.key)) return;
  const roots = [...document.querySelectorAll(".ubss-player")].filter((root) => root.player?.sounds?.tracks.length > 1);
  const inSight = roots.filter((root) => {
    const { top, bottom } = root.getBoundingClientRect();
    return bottom > 0 && top < innerHeight;
  });
  const root = inSight.find((root) => root.contains(event.target)) ?? inSight[0] ?? roots.find((root) => root.player.playing);
  if (root?.player.sounds.tracks[event.key - 1]) root.player.press(event.key - 1);
}
