// A score's slider. A bare range input jumps to wherever a finger lands, even one that goes on to scroll,
// so here the input only draws and serves the keyboard, and the holder around it reads the pointer.

import { element } from "./elements.js";

const THUMB_PIXELS = 24; // --thumb in taker.css
const DRAG_PIXELS = 10; // more than a finger wobbles in a tap
const DRAG_SLOPE = 0.5; // anything steeper is meant as scrolling

/** `rate` gets each new score, or the old one again. `wake` is called for a tap while it is locked. */
export function slider(label, hint, { rate, wake }) {
  const input = element("input", { type: "range", min: 0, max: 100 });
  input.setAttribute("aria-label", label);
  input.oninput = () => rate(input.valueAsNumber);
  const node = element("div", { className: "slider" }, input, element("span", { className: "hint" }, hint));
  let score = null;
  let press = null;

  function rateAt({ clientX }) {
    const { left, width } = node.getBoundingClientRect();
    rate((100 * (clientX - left - THUMB_PIXELS / 2)) / (width - THUMB_PIXELS));
  }

  node.onpointerdown = (event) => {
    if (input.disabled || !event.isPrimary || event.button !== 0) return;
    node.setPointerCapture(event.pointerId);
    press = { x: event.clientX, y: event.clientY, scoreBefore: score, dragging: event.pointerType === "mouse" };
    if (press.dragging) rateAt(event);
  };
  node.onpointermove = (event) => {
    if (!press || !event.isPrimary || input.disabled) return;
    const [across, down] = [Math.abs(event.clientX - press.x), Math.abs(event.clientY - press.y)];
    press.dragging ||= across > DRAG_PIXELS && down < DRAG_SLOPE * across;
    if (press.dragging) rateAt(event);
  };
  node.onpointerup = () => (press = null);
  // The browser has taken the gesture for scrolling or zooming after all.
  node.onpointercancel = () => {
    if (press?.dragging) rate(press.scoreBefore);
    press = null;
  };
  // Only a real tap gives a click: a swipe doesn't, nor the touch that stops a gliding page.
  node.onclick = (event) => {
    if (event.target !== node) return; // a screen reader's click on the input has no place
    if (input.disabled) wake();
    else if (event.detail === 1) rateAt(event); // the second half of a double tap that woke it is no score
  };

  return {
    node,
    update(newScore, locked) {
      score = newScore;
      input.value = score ?? 50;
      input.disabled = locked;
    },
  };
}
