// The player: several sounds in step, of which one is heard.

const { add } = await import(new URL("ui/elements.js", location.href));
const { Transport, drawWaveform, unpack } = await import(new URL("ui/transport.js", location.href));

const NUMBER_KEYS = 9;
const TOUR_SECONDS = 3.5; // of each sound
const SHADES = [[4, 4, 20], [66, 15, 104], [165, 44, 96], [243, 120, 25], [252, 250, 170]];
const PALETTE = Uint32Array.from({ length: 256 }, (_, level) => {
  const place = (level / 256) * (SHADES.length - 1);
  const [low, high] = SHADES.slice(Math.floor(place));
  const [red, green, blue] = low.map((value, i) => value + (high[i] - value) * (place % 1));
  return (255 << 24) | (blue << 16) | (green << 8) | red;
});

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

class Player extends Transport {
  constructor(parent) {
    super(parent, "Click a sound to switch to it, or press its number");
    this.tour = [];
    this.root.onpointerdown = () => (this.tour = []);
  }

  draw() {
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
      card.onclick = () => (index === this.selected ? this.toggle() : this.press(index));
      card.style.setProperty("--colour", track.colour);
      const title = add(card, "span", "ubss-title");
      const name = add(title, "span", "ubss-name");
      if (index < NUMBER_KEYS && tracks.length > 1) add(name, "kbd", "ubss-key", { textContent: index + 1, ariaHidden: true });
      add(name, "span", "ubss-label", { textContent: track.label });
      add(title, "span", "ubss-note", { textContent: track.note });
      const pictures = add(card, "span", "ubss-pictures");
      if (picture) drawSpectrogram(pictures, track.levels, this.sounds);
      drawWaveform(pictures, track);
      return card;
    });
  }

  wire() {
    return { buffers: this.sounds.tracks.map(({ channels }) => this.bufferOf(channels)), loops: this.sounds.loops };
  }

  press(index) {
    this.tour = [];
    this.play(index);
  }

  /** Play the start of each of these sounds in turn, and the last one to its end. */
  startTour([first, ...rest]) {
    this.tour = [];
    this.seek(0);
    this.play(first);
    this.tour = rest;
  }

  refresh() {
    if (this.playing && this.tour.length && this.position > TOUR_SECONDS) return this.startTour(this.tour);
    super.refresh();
    this.cards.forEach((card, index) => (card.ariaPressed = index === this.selected));
  }
}

export default function ({ data, parentElement }) {
  const player = parentElement.querySelector(".ubss-player")?.player ?? new Player(parentElement);
  const sounds = unpack(data);
  player.load(sounds);
  if (sounds.tour && sounds.tour.ticket !== player.ticket) {
    player.ticket = sounds.tour.ticket; // the same data may come again
    player.startTour(sounds.tour.tracks);
  }
  return () => player.closeIfGone();
}
