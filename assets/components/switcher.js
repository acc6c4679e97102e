// Plays several sounds in step and lets one through at a time, as ITU-R BS.1534-3 asks.
// Every sound runs all the time and only gains move, so a switch cannot slip by a sample.
// Only buffer sources and gain nodes are used: an AudioWorklet would need HTTPS.

export const FADE_SECONDS = 0.005;
export const MIN_LOOP_SECONDS = 0.5;
const LEAD_SECONDS = 0.02; // a change scheduled in the past would lose its fade, and click
const FADE_STEPS = 32;

const raisedCosine = (share) => 0.5 - 0.5 * Math.cos(Math.PI * share);

export class Switcher {
  /** Called when playback reaches the end by itself. */
  onended = null;

  #context;
  #buffers;
  #output;
  #loop = null; // {start, end, buffers}
  #run = null; // {sources, gains, began, offset} while playing
  #rest = 0; // the position while paused
  #current = 0;
  #busyUntil = 0; // when the last scheduled fade ends

  /** `buffers` have one length, and sound best at the context's rate, which decodeAudioData gives. */
  constructor(context, buffers, output = context.destination) {
    this.#context = context;
    this.#buffers = buffers;
    this.#output = output;
  }

  get playing() {
    return this.#run !== null;
  }

  get current() {
    return this.#current;
  }

  get duration() {
    return this.#buffers[0].duration;
  }

  /** Seconds from the start of the sounds. */
  get position() {
    return this.#positionAt(this.#context.currentTime);
  }

  /** {start, end} in seconds, or null. */
  get loop() {
    return this.#loop && { start: this.#loop.start, end: this.#loop.end };
  }

  /** Start sound `index`, or switch to it. Here and below, `at` is a context time; the default is now. */
  play(index, at) {
    // Browsers keep a context silent until a gesture resumes it, and again after a phone was locked.
    if (!this.#context.startRendering && this.#context.state !== "running") this.#context.resume();
    const time = this.#when(at);
    if (this.#run && this.#positionAt(time) >= this.duration) this.pause(time);
    const previous = this.#current;
    this.#current = index;
    if (!this.#run) {
      this.#start(this.#when(at));
    } else if (index !== previous) {
      const silent = this.#fade(this.#run.gains[previous], time, false);
      this.#fade(this.#run.gains[index], silent, true);
    }
  }

  pause(at) {
    if (!this.#run) return;
    const silent = this.#fade(this.#run.gains[this.#current], this.#when(at), false);
    for (const source of this.#run.sources) source.stop(silent);
    this.#rest = this.#positionAt(silent);
    this.#run = null;
  }

  seek(seconds, at) {
    this.#interrupt(at, () => (this.#rest = Math.min(Math.max(seconds, 0), this.duration)));
  }

  /** Repeat a region, widened to 500 ms if it is shorter. `setLoop(null)` ends the looping. */
  setLoop(start, end, at) {
    const loop = start === null ? null : this.#cut(start, end);
    this.#interrupt(at, () => (this.#loop = loop));
  }

  /** Fade out for good. The context is the caller's to close. */
  close() {
    this.onended = null;
    this.pause();
  }

  #interrupt(at, change) {
    const wasPlaying = this.playing;
    this.pause(at);
    change();
    if (wasPlaying) this.#start(this.#when(at));
  }

  #start(time) {
    const context = this.#context;
    const { start, end, buffers } = this.#loop ?? { start: 0, end: this.duration, buffers: this.#buffers };
    const offset = this.#onSample(this.#rest >= start && this.#rest < end ? this.#rest : start);
    const gains = buffers.map(() => new GainNode(context, { gain: 0 }));
    const sources = buffers.map((buffer, i) => {
      const source = new AudioBufferSourceNode(context, { buffer, loop: this.#loop !== null });
      source.connect(gains[i]).connect(this.#output);
      return source;
    });
    if (this.#loop && offset === start) {
      gains[this.#current].gain.value = 1; // a loop brings its own fade
      this.#busyUntil = time + FADE_SECONDS;
    } else {
      this.#fade(gains[this.#current], time, true);
    }
    for (const source of sources) source.start(time, Math.max(offset - start, 0));
    const run = (this.#run = { sources, gains, began: time, offset });
    sources[0].onended = () => {
      for (const gain of gains) gain.disconnect();
      if (this.#run !== run) return;
      this.#run = null;
      this.#rest = 0;
      this.onended?.();
    };
  }

  /** Returns the time at which the fade is over. */
  #fade({ gain }, time, rising) {
    const length = this.#onSample(FADE_SECONDS);
    // Short ramps, since setValueCurveAtTime throws when rounding makes two curves overlap.
    gain.setValueAtTime(rising ? 0 : 1, time);
    for (let step = 1; step <= FADE_STEPS; step++) {
      const share = step / FADE_STEPS;
      gain.linearRampToValueAtTime(raisedCosine(rising ? share : 1 - share), time + share * length);
    }
    return (this.#busyUntil = time + length);
  }

  /** The region with its fades baked in, so that looping needs no timer, which a hidden tab would starve. */
  #cut(from, to) {
    const { sampleRate, length: total } = this.#buffers[0];
    const wanted = Math.round(Math.max(to - from, MIN_LOOP_SECONDS) * sampleRate);
    const length = Math.min(wanted, total);
    const first = Math.min(Math.max(Math.round(from * sampleRate), 0), total - length);
    const edge = Math.round(FADE_SECONDS * sampleRate);
    const buffers = this.#buffers.map((whole) => {
      const { numberOfChannels } = whole;
      const part = new AudioBuffer({ length, sampleRate, numberOfChannels });
      for (let channel = 0; channel < numberOfChannels; channel++) {
        const samples = part.getChannelData(channel);
        samples.set(whole.getChannelData(channel).subarray(first, first + length));
        for (let i = 0; i < edge; i++) {
          samples[i] *= raisedCosine(i / edge);
          samples[length - edge + i] *= 1 - raisedCosine(i / edge);
        }
      }
      return part;
    });
    return { start: first / sampleRate, end: (first + length) / sampleRate, buffers };
  }

  #positionAt(time) {
    if (!this.#run) return this.#rest;
    const position = this.#run.offset + Math.max(time - this.#run.began, 0);
    if (!this.#loop) return Math.min(position, this.duration);
    const { start, end } = this.#loop;
    return start + (Math.max(position - start, 0) % (end - start));
  }

  /** Changes queue behind a fade in progress, so two sounds are never heard together. */
  #when(at) {
    const lead = Math.max(LEAD_SECONDS, 2 * (this.#context.baseLatency ?? 0));
    return this.#onSample(Math.max(at ?? this.#context.currentTime + lead, this.#busyUntil));
  }

  #onSample(seconds) {
    return Math.round(seconds * this.#context.sampleRate) / this.#context.sampleRate;
  }
}
