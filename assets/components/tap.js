// An AudioWorklet that passes every block of its input to the page, untouched.

registerProcessor(
  "tap",
  class extends AudioWorkletProcessor {
    process([channels]) {
      if (channels.length) this.port.postMessage(channels);
      return true;
    }
  },
);
