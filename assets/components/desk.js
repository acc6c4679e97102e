// The mixing desk. It is heard at once, in the browser; the server is told the faders only for the downloads.
// The sounds come apart from the faders, through desk_sounds.js, so that moving one doesn't send them again.

const { add, signed } = await import(new URL("ui/elements.js", location.href));
const { Transport, drawWaveform } = await import(new URL("ui/transport.js", location.href));

const GLIDE_SECONDS = 0.01; // a jump in gain would click
const LEVEL = { gain: 0, pan: 0, mute: false, solo: false };

const panText = (pan) => (pan ? `${pan < 0 ? "L" : "R"} ${Math.round(100 * Math.abs(pan))}` : "as is");

class Desk extends Transport {
  constructor(parent) {
    super(parent, "Press a number to solo its source");
    this.root.classList.add("ubss-desk");
    const onclick = () => this.change(() => LEVEL);
    add(this.controls, "button", "ubss-switch", { textContent: "Clear the desk", title: "Put every fader back", onclick });
    this.faders = [];
    this.strips = [];
  }

  // An answer to an earlier move must not undo a later one.
  follow({ faders, ticket, lowest, highest }, tell) {
    Object.assign(this, { lowest, highest, tell });
    if (this.moving || (ticket && this.ticket && ticket !== this.ticket)) return;
    this.faders = faders;
    this.apply();
  }

  change(changesAt, settled = true) {
    this.faders = this.faders.map((fader, index) => ({ ...fader, ...changesAt(index) }));
    this.moving = !settled;
    this.apply();
    if (settled) this.tell({ faders: this.faders, ticket: (this.ticket = Date.now()) });
  }

  draw() {
    this.list.replaceChildren();
    this.strips = this.sounds.tracks.map((track, index) => {
      const row = add(this.list, "div", "ubss-strip");
      row.style.setProperty("--colour", track.colour);
      const title = add(row, "span", "ubss-title");
      const name = add(title, "span", "ubss-name");
      add(name, "kbd", "ubss-key", { textContent: index + 1, ariaHidden: true });
      add(name, "span", "ubss-label", { textContent: track.label, title: track.label });
      add(title, "span", "ubss-note", { textContent: track.note });
      drawWaveform(add(row, "span", "ubss-pictures"), track);
      const set = (changes, settled) => this.change((other) => (other === index ? changes : {}), settled);
      const toggle = (field, text) => {
        const onclick = () => set({ [field]: !this.faders[index][field] });
        return add(row, "button", "ubss-switch", { textContent: text, ariaLabel: `${text} ${track.label}`, onclick });
      };
      const slider = (field, text, range) => {
        const label = add(row, "label", "", { textContent: text });
        const input = add(label, "input", "", { type: "range", ...range, ariaLabel: `${text} of ${track.label}` });
        input.oninput = () => set({ [field]: Number(input.value) }, false);
        input.onchange = () => set({ [field]: Number(input.value) });
        input.onpointerup = () => this.moving && set({}); // a drag that ends where it began is no "change"
        input.ondblclick = () => set({ [field]: 0 });
        return { input, shown: add(label, "output") };
      };
      return {
        row,
        mute: toggle("mute", "Mute"),
        solo: toggle("solo", "Solo"),
        gain: slider("gain", "Gain", { min: this.lowest, max: this.highest, step: 1 }),
        pan: slider("pan", "Pan", { min: -1, max: 1, step: 0.1 }),
      };
    });
    this.nodes = null;
    this.apply();
  }

  /** All tracks play as one buffer, so they can't slip. Each pair of its channels gets a gain and a panner. */
  wire() {
    const { context, sounds } = this;
    const output = new ChannelSplitterNode(context, { numberOfOutputs: 2 * sounds.tracks.length });
    const headroom = new GainNode(context, { gain: 10 ** (-this.highest / 20) });
    headroom.connect(context.destination);
    this.nodes = sounds.tracks.map((_, index) => {
      const pair = new ChannelMergerNode(context, { numberOfInputs: 2 });
      for (const side of [0, 1]) output.connect(pair, 2 * index + side, side);
      const level = new GainNode(context, { gain: this.factor(index) });
      const panner = new StereoPannerNode(context, { pan: this.faders[index]?.pan ?? 0 });
      pair.connect(level).connect(panner).connect(headroom);
      return { level, panner };
    });
    return { buffers: [this.bufferOf(sounds.tracks.flatMap((track) => track.channels))], output, loops: true };
  }

  factor(index) {
    const { gain, mute, solo } = this.faders[index] ?? LEVEL;
    const silent = mute || (!solo && this.faders.some((other) => other.solo));
    return silent ? 0 : 10 ** (gain / 20);
  }

  apply() {
    this.strips.forEach((strip, index) => {
      const { gain, pan, mute, solo } = this.faders[index] ?? LEVEL;
      strip.row.classList.toggle("ubss-silent", !this.factor(index));
      strip.mute.ariaPressed = mute;
      strip.solo.ariaPressed = solo;
      for (const [{ input, shown }, value, text] of [[strip.gain, gain, `${signed(gain, 0)} dB`], [strip.pan, pan, panText(pan)]]) {
        input.value = value;
        input.ariaValueText = shown.textContent = text;
      }
      this.nodes?.[index].level.gain.setTargetAtTime(this.factor(index), this.context.currentTime, GLIDE_SECONDS);
      this.nodes?.[index].panner.pan.setTargetAtTime(pan, this.context.currentTime, GLIDE_SECONDS);
    });
  }

  press(index) {
    const wasAlone = this.faders.every(({ solo }, other) => solo === (other === index));
    this.change((other) => ({ solo: other === index && !wasAlone }));
    if (!this.playing) this.toggle();
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  const desk = parentElement.querySelector(".ubss-desk")?.player ?? new Desk(parentElement);
  desk.follow(data, (moved) => setTriggerValue("moved", moved));
  return () => desk.closeIfGone();
}
