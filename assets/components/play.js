// A button that runs a plot's first trace through frames, with no help from the server.

const SWEEP_MS = 5000;
const REST_MS = 1000; // on the last frame, before the plot goes back to what it showed

const STYLE = `font: inherit; font-weight: 600; cursor: pointer; min-width: 7.5rem; height: 2.5rem; border: 0;
  border-radius: 0.5rem; color: #fff; background: var(--st-primary-color); white-space: nowrap;`;

function decode({ dtype, bdata }) {
  const bytes = Uint8Array.from(atob(bdata), (letter) => letter.charCodeAt(0));
  return dtype === "u1" ? bytes : new Float32Array(bytes.buffer);
}

function play(plot, data, onEnd) {
  const arrays = Object.entries(JSON.parse(data.trace)).map(([name, packed]) => [name, decode(packed)]);
  const { first, last, ...attributes } = Object.fromEntries(arrays);
  const before = { traces: [structuredClone(plot.data[0]), ...plot.data.slice(1)], title: plot.layout.title.text };
  const start = performance.now();
  let request, drawn;

  const tick = () => {
    const elapsed = performance.now() - start;
    if (!plot.isConnected) return plot.stopPlaying();
    if (elapsed > SWEEP_MS + REST_MS && drawn === data.titles.length - 1) return restore();
    // Frames follow the clock, so a slow graphics card skips some instead of dragging.
    const frame = Math.floor(Math.min(elapsed / SWEEP_MS, 1) * (data.titles.length - 1));
    if (frame !== drawn) {
      drawn = frame;
      const visible = (_, i) => first[i] <= frame && frame <= last[i];
      const changes = Object.entries(attributes).map(([name, values]) => [name, [values.filter(visible)]]);
      window.Plotly.update(plot, Object.fromEntries(changes), { "title.text": data.titles[frame] }, [0]);
    }
    request = requestAnimationFrame(tick);
  };
  const restore = () => {
    plot.stopPlaying();
    window.Plotly.react(plot, before.traces, { ...plot.layout, title: { ...plot.layout.title, text: before.title } });
  };
  plot.stopPlaying = () => {
    cancelAnimationFrame(request);
    plot.stopPlaying = null;
    onEnd();
  };
  tick();
  return restore;
}

export default function ({ data, parentElement }) {
  const button = parentElement.querySelector("button") ?? parentElement.appendChild(document.createElement("button"));
  const rest = () => (button.textContent = `▶\ufe0e ${data.label}`);
  button.style.cssText = STYLE;
  button.disabled = !data.titles.length;
  if (!button.textContent) rest();
  button.onclick = () => {
    const plot = document.querySelector(`.ubss-plot[data-key="${data.key}"]`);
    if (!plot?.data) return;
    if (plot.stopPlaying) return button.restore();
    button.textContent = "■ Stop";
    plot.scrollIntoView({ block: "nearest", behavior: "smooth" });
    button.restore = play(plot, data, rest);
  };
}
