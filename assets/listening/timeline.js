// The waveform of the first sound, which is never a hidden one: tap to seek, drag to loop.

import { button, element, text } from "./elements.js";

const BARS = 240;
const DRAG_PIXELS = 8;

function waveform(buffer) {
  const samples = buffer.getChannelData(0);
  const width = Math.floor(samples.length / BARS);
  const peaks = Array.from({ length: BARS }, (_, bar) =>
    samples.subarray(bar * width, (bar + 1) * width).reduce((peak, x) => Math.max(peak, Math.abs(x)), 0),
  );
  const canvas = element("canvas", { width: BARS * 4, height: 100 });
  const pen = canvas.getContext("2d");
  const highest = Math.max(...peaks);
  pen.fillStyle = "#8a94a6";
  peaks.forEach((peak, bar) => {
    const half = 1 + (46 * peak) / highest;
    pen.fillRect(bar * 4, 50 - half, 3, 2 * half);
  });
  return canvas;
}

/** Returns the element, and what its keys do. It redraws itself for as long as it is on the page. */
export function timeline(switcher, buffer, playOrPause) {
  const { duration } = switcher;
  const region = element("div", { className: "region" });
  const head = element("div", { className: "head" });
  const strip = element("div", { className: "strip" }, waveform(buffer), region, head);
  const toggleLoop = () => (switcher.loop ? switcher.setLoop(null) : switcher.setLoop(0, duration));
  const playButton = button("Play", playOrPause);
  const loopButton = button("Loop", toggleLoop);
  const caption = text("quiet");

  let drag = null;
  const timeOf = ({ clientX }) => {
    const { left, width } = strip.getBoundingClientRect();
    return duration * Math.min(Math.max((clientX - left) / width, 0), 1);
  };
  strip.onpointerdown = (event) => {
    strip.setPointerCapture(event.pointerId);
    drag = { x: event.clientX, from: timeOf(event), span: null };
  };
  strip.onpointermove = (event) => {
    if (!drag || (!drag.span && Math.abs(event.clientX - drag.x) < DRAG_PIXELS)) return;
    const to = timeOf(event);
    drag.span = { start: Math.min(drag.from, to), end: Math.max(drag.from, to) };
  };
  strip.onpointerup = () => {
    if (drag?.span) switcher.setLoop(drag.span.start, drag.span.end);
    else if (drag) switcher.seek(drag.from);
    drag = null;
  };
  strip.onpointercancel = () => (drag = null);

  const percent = (seconds) => `${(100 * seconds) / duration}%`;
  const write = (node, words) => node.textContent === words || (node.textContent = words);
  requestAnimationFrame(function draw() {
    if (!strip.isConnected) return;
    const span = drag?.span ?? switcher.loop;
    head.style.left = percent(switcher.position);
    region.hidden = !span;
    if (span) Object.assign(region.style, { left: percent(span.start), width: percent(span.end - span.start) });
    write(playButton, switcher.playing ? "Pause" : "Play");
    write(caption, span ? `${span.start.toFixed(1)} to ${span.end.toFixed(1)} s` : "Drag to loop");
    loopButton.setAttribute("aria-pressed", switcher.loop !== null);
    requestAnimationFrame(draw);
  });

  const keys = {
    " ": playOrPause,
    l: toggleLoop,
    "[": () => switcher.setLoop(switcher.position, switcher.loop?.end ?? duration),
    "]": () => switcher.setLoop(switcher.loop?.start ?? 0, switcher.position),
  };
  const controls = element("div", { className: "controls" }, playButton, loopButton, caption);
  return { node: element("div", { className: "timeline" }, strip, controls), keys };
}
