// Records all of a device's channels as they are, and gives the WAV to the uploader beside it.
// MediaRecorder would not do: its codecs merge the channels' phases, which are what tells the sources apart.

const { add } = await import(new URL("ui/elements.js", location.href));

const UNTOUCHED = { echoCancellation: false, noiseSuppression: false, autoGainControl: false, voiceIsolation: false };
const JUDGED_SECONDS = 0.25; // of sound, after which channels that are still equal are one microphone
const ALIKE = 1e-5; // of the power: the library's own limit for mono
const SHORTEST_SECONDS = 1;
const METER_RANGE_DB = 60;

const REMEDY =
  "Separating needs two or more channels. Choose another input, or plug in a stereo microphone or an audio " +
  "interface. Or film a video with a phone, which most record in stereo, and upload that.";
const REFUSALS = {
  NotAllowedError: "The browser may not use the microphone. Allow it beside the address bar, then try again.",
  NotFoundError: "No microphone was found. Plug one in, or upload a file.",
};

function wav(blocks, width, rate) {
  const frames = blocks.reduce((sum, [first]) => sum + first.length, 0);
  const samples = new Float32Array(frames * width);
  let start = 0;
  for (const block of blocks) {
    block.forEach((channel, row) => channel.forEach((sample, i) => (samples[(start + i) * width + row] = sample)));
    start += block[0].length;
  }
  const [short, long] = [(...values) => new Uint16Array(values), (...values) => new Uint32Array(values)];
  const FLOAT = 3;
  const format = ["fmt ", long(16), short(FLOAT, width), long(rate, 4 * rate * width), short(4 * width, 32)];
  const parts = ["RIFF", long(36 + samples.byteLength), "WAVE", ...format, "data", long(samples.byteLength), samples];
  return new File(parts, `Recorded at ${new Date().toTimeString().slice(0, 8).replaceAll(":", ".")}.wav`, { type: "audio/wav" });
}

class Recorder {
  constructor(parent) {
    this.root = add(parent, "div", "ubss-recorder");
    this.root.recorder = this;
    this.button = add(this.root, "button", "", { onclick: () => (this.stream ? this.finish() : this.start()) });
    this.inputs = add(this.root, "select", "", { hidden: true, ariaLabel: "Input" });
    this.meters = add(this.root, "div");
    this.message = add(this.root, "div", "", { role: "alert" });
    this.stop();
  }

  async start() {
    if (!navigator.mediaDevices) return this.stop("Browsers record only on localhost or over HTTPS. Upload a file instead.");
    this.stop();
    this.button.disabled = true;
    try {
      if (navigator.audioSession) navigator.audioSession.type = "auto"; // "playback" would forbid recording
      const chosen = this.inputs.value ? { deviceId: { exact: this.inputs.value } } : {};
      const audio = { ...UNTOUCHED, ...chosen, channelCount: { ideal: this.limits.channels } };
      this.stream = await navigator.mediaDevices.getUserMedia({ audio });
      const [track] = this.stream.getAudioTracks();
      await this.listInputs(track.getSettings().deviceId);
      if (track.getSettings().channelCount === 1) return this.stop(`This input is mono. ${REMEDY}`);
      if (!this.root.isConnected) return this.stop();
      track.onended = () => this.finish(); // unplugged: keep what there is
      await this.listen(track.getSettings());
    } catch (error) {
      this.stop(REFUSALS[error.name] ?? `The microphone couldn't be opened (${error.name}). Choose another, or upload a file.`);
    }
    this.button.disabled = false;
  }

  async listInputs(current) {
    const inputs = (await navigator.mediaDevices.enumerateDevices()).filter(({ kind }) => kind === "audioinput");
    this.inputs.replaceChildren(...inputs.map(({ label, deviceId }) => new Option(label, deviceId, false, deviceId === current)));
    this.inputs.hidden = inputs.length < 2;
  }

  async listen({ sampleRate, channelCount = 2 }) {
    this.context = new AudioContext({ sampleRate });
    await this.context.audioWorklet.addModule(new URL("ui/tap.js", location.href));
    const width = Math.min(channelCount, this.limits.channels);
    const asTheyAre = { channelCount: width, channelCountMode: "explicit", channelInterpretation: "discrete" };
    const tap = new AudioWorkletNode(this.context, "tap", { numberOfOutputs: 0, ...asTheyAre });
    this.context.createMediaStreamSource(this.stream).connect(tap);
    this.bars = Array.from({ length: width }, (_, row) =>
      add(add(this.meters, "label", "", { textContent: `Channel ${row + 1}` }), "meter", "", { min: -METER_RANGE_DB, max: 0 }),
    );
    Object.assign(this, { blocks: [], frames: 0, sounding: 0, power: 0, others: 0, difference: 0 });
    tap.port.onmessage = ({ data }) => this.stream && this.take(data);
  }

  take(block) {
    const [first, ...others] = block;
    const rate = this.context.sampleRate;
    this.blocks.push(block);
    this.frames += first.length;
    this.button.textContent = `■ Stop and use it (${Math.floor(this.frames / rate)} s)`;
    block.forEach((channel, row) => {
      const peak = 20 * Math.log10(Math.max(...channel.map(Math.abs), 1e-6));
      this.bars[row].value = Math.max(peak, this.bars[row].value - 0.1);
    });
    if (this.sounding < JUDGED_SECONDS * rate && block.some((channel) => channel.some(Boolean))) {
      this.sounding += first.length;
      for (const channel of others) {
        channel.forEach((sample, i) => {
          this.power += first[i] ** 2;
          this.others += sample ** 2;
          this.difference += (sample - first[i]) ** 2;
        });
      }
      const isOneMicrophone = Math.min(this.difference, this.others) < ALIKE * this.power;
      if (this.sounding >= JUDGED_SECONDS * rate && isOneMicrophone) {
        return this.stop(`This input is mono: its other channels only copy the first, or are silent. ${REMEDY}`);
      }
    }
    if (this.frames >= this.limits.seconds * rate) this.finish();
  }

  finish() {
    const rate = this.context?.sampleRate;
    if (!rate || this.frames < SHORTEST_SECONDS * rate) return this.stop("That was too short. Record ten seconds or so.");
    const given = new DataTransfer();
    given.items.add(wav(this.blocks, this.bars.length, rate));
    this.stop();
    const input = document.querySelector(`[class*="st-key-${this.limits.uploader}"] input[type=file]`);
    input.files = given.files;
    input.dispatchEvent(new Event("change", { bubbles: true }));
  }

  stop(message = "") {
    this.stream?.getTracks().forEach((track) => track.stop());
    this.context?.close();
    this.stream = this.context = this.blocks = null;
    this.meters.replaceChildren();
    this.message.textContent = message;
    this.button.textContent = "● Record";
    this.button.disabled = false;
  }
}

export default function ({ data, parentElement }) {
  const recorder = parentElement.querySelector(".ubss-recorder")?.recorder ?? new Recorder(parentElement);
  recorder.limits = data;
  return () => setTimeout(() => recorder.root.isConnected || recorder.stop());
}
