// The player. Its data is a 4-byte length, a JSON header, 16-bit samples, then 8-bit spectrograms.

const { Switcher } = await import(new URL("ui/switcher.js", location.href));

const NUMBER_KEYS = 9;
const SHADES = [[4, 4, 20], [66, 15, 104], [165, 44, 96], [243, 120, 25], [252, 250, 170]];
const PALETTE = Uint32Array.from({ length: 256 }, (_, level) => {
  const place = (level / 256) * (SHADES.length - 1);
  const [low, high] = SHADES.slice(Math.floor(place));
  const [red, green, blue] = low.map((value, i) => value + (high[i] - value) * (place % 1));
  return (255 << 24) | (blue << 16) | (green << 8) | red;
});

function add(parent, tag, className, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), { className, ...properties }));
}

function unpack(data) {
  const { buffer } = new Uint8Array(data);
  const start = 4 + new DataView(buffer).getUint32(0, true);
  const header = JSON.parse(new TextDecoder().decode(buffer.slice(4, start)));
  const end = start + 2 * header.length * header.tracks.length;
  const samples = new Int16Array(buffer.slice(start, end));
  const area = header.picture ? header.picture[0] * header.picture[1] : 0;
  header.tracks.forEach((track, i) => {
    track.samples = samples.subarray(i * header.length, (i + 1) * header.length);
    track.levels = new Uint8Array(buffer, end + i * area, area);
  });
  return header;
}

function drawWaveform(parent, { samples, colour }) {
  const [width, height] = [600, 88];
  const pen = add(parent, "canvas", "", { width, height }).getContext("2d");
  pen.fillStyle = colour;
  for (let x = 0; x < width; x++) {
    let [low, high] = [0, 0];
    for (let i = Math.floor((x * samples.length) / width); i < ((x + 1) * samples.length) / width; i++) {
      [low, high] = [Math.min(low, samples[i]), Math.max(high, samples[i])];
    }
    pen.fillRect(x, (0.5 - high / 65536) * height - 0.5, 1, ((high - low) / 65536) * height + 1);
  }
}

function drawSpectrogram(parent, levels, { picture: [height, width], ticks }) {
  const holder = add(parent, "span", "ubss-spectrogram");
  const image = new ImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  levels.forEach((level, i) => (pixels[(height - 1 - Math.floor(i / width)) * width + (i % width)] = PALETTE[level]));
  add(holder, "canvas", "", { width, height }).getContext("2d").putImageData(image, 0, 0);
  for (const [hertz, place] of Object.entries(ticks)) {
    add(holder, "span", "ubss-tick", { textContent: `${hertz / 1000} kHz` }).style.bottom = `${100 * place}%`;
  }
}

class Player {
  constructor(parent) {
    this.root = add(parent, "div", "ubss-player");
    this.root.player = this;
    const transport = add(this.root, "div", "ubss-transport");
    this.button = add(transport, "button", "ubss-play", { onclick: () => this.toggle() });
    this.bar = add(transport, "input", "", { type: "range", min: 0, max: 1, step: 0.001, ariaLabel: "Position" });
    this.bar.oninput = () => this.seek(this.bar.value * this.seconds);
    this.clock = add(transport, "span", "ubss-clock");
    add(transport, "span", "ubss-hint", { textContent: "Click a sound to switch to it, or press its number" });
    this.list = add(this.root, "div", "ubss-player");
    this.selected = 0;
    this.resumeAt = 0;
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
    this.drawCards();
    if (playing) this.play(this.selected);
    this.refresh();
  }

  drawCards() {
    const { tracks, picture } = this.sounds;
    this.list.replaceChildren();
    const most = Math.max(...tracks.map((a) => tracks.filter((b) => a.group === b.group).length));
    this.list.style.setProperty("--columns", Math.ceil(most / Math.ceil(most / (most === 5 ? 5 : 4))));
    let row;
    this.cards = tracks.map((track, index) => {
      if (track.group !== tracks[index - 1]?.group) {
        if (track.group) add(this.list, "div", "ubss-group", { textContent: track.group });
        row = add(this.list, "div", "ubss-tracks");
      }
      const card = add(row, "button", "ubss-track", { title: track.label });
      card.onclick = () => (index === this.selected ? this.toggle() : this.play(index));
      card.style.setProperty("--colour", track.colour);
      const title = add(card, "span", "ubss-title");
      const name = add(title, "span", "ubss-name");
      if (index < NUMBER_KEYS) add(name, "kbd", "ubss-key", { textContent: index + 1, ariaHidden: true });
      add(name, "span", "ubss-label", { textContent: track.label });
      add(title, "span", "ubss-note", { textContent: track.note });
      const pictures = add(card, "span", "ubss-pictures");
      if (picture) drawSpectrogram(pictures, track.levels, this.sounds);
      drawWaveform(pictures, track);
      return card;
    });
  }

  play(index) {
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
    const { tracks, rate, length } = this.sounds;
    if (this.context?.sampleRate !== rate) {
      this.context?.close();
      this.context = new AudioContext({ sampleRate: rate });
    }
    const buffers = tracks.map(({ samples }) => {
      const buffer = this.context.createBuffer(1, length, rate);
      const channel = buffer.getChannelData(0);
      for (let i = 0; i < length; i++) channel[i] = samples[i] / 32768;
      return buffer;
    });
    this.switcher = new Switcher(this.context, buffers);
    this.switcher.seek(this.resumeAt);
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
    this.button.textContent = this.playing ? "Pause" : "Play";
    this.bar.value = this.position / this.seconds;
    this.clock.textContent = `${this.position.toFixed(1)} / ${this.seconds.toFixed(1)} s`;
    this.root.style.setProperty("--played", `${(100 * this.position) / this.seconds}%`);
    this.cards.forEach((card, index) => (card.ariaPressed = index === this.selected));
    if (this.playing) this.frame = requestAnimationFrame(() => this.refresh());
  }

  release() {
    this.switcher?.close();
    this.switcher = null;
  }
}

// A number goes to the player that has the focus, or else to the first one in sight.
function pressNumber(event) {
  const typing = event.target.matches("textarea, input:not([type=range], [type=radio], [type=checkbox])");
  if (typing || event.ctrlKey || event.metaKey || event.altKey || !/^[1-9]$/.test(event.key)) return;
  const roots = [...document.querySelectorAll(".ubss-player")].filter((root) => root.player);
  const inSight = roots.filter((root) => {
    const { top, bottom } = root.getBoundingClientRect();
    return bottom > 0 && top < innerHeight;
  });
  const root = inSight.find((root) => root.contains(event.target)) ?? inSight[0] ?? roots.find((root) => root.player.playing);
  if (root?.player.cards[event.key - 1]) root.player.play(event.key - 1);
}

export default function ({ data, parentElement }) {
  const player = parentElement.querySelector(".ubss-player")?.player ?? new Player(parentElement);
  player.load(unpack(data));
  document.onkeydown = pressNumber;
  return () =>
    setTimeout(() => {
      if (player.root.isConnected) return;
      player.release();
      if (player.context?.state !== "closed") player.context?.close();
    });
}
