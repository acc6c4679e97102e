// Draws with Plotly.react on one lasting element, which is what keeps a 3-D camera in place.

const { downloadButtons } = await import(new URL("ui/plot_downloads.js", location.href));

const TOOLBAR_PIXELS = 28; // kept free above every plot
const NARROW_PIXELS = 480; // too little to have a legend beside the plot

function loadPlotly() {
  window.ubssPlotly ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: "ui/plotly.min.js" });
    script.onload = () => resolve(window.Plotly);
    script.onerror = reject;
    document.head.append(script);
  });
  return window.ubssPlotly;
}

function template(element, { colours, legendBeside }) {
  const { color, fontFamily } = getComputedStyle(element);
  const grid = "rgba(128,128,128,0.22)";
  const axis = { gridcolor: grid, zerolinecolor: "rgba(128,128,128,0.5)", automargin: true, title: { standoff: 8 } };
  // WebGL walls wash out a translucent colour, so theirs is mixed here, by the theme's text colour.
  const wallGrid = Number(color.match(/\d+/)[0]) > 128 ? "#44474f" : "#d5d7dc";
  const wall = { gridcolor: wallGrid, zerolinecolor: wallGrid, showspikes: false };
  const below = { orientation: "h", x: 0, y: 0, yref: "container", yanchor: "bottom" };
  return {
    layout: {
      font: { color, family: fontFamily, size: 14 },
      colorway: colours,
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      margin: { l: 10, r: 10, t: 34, b: 10 },
      title: { x: 0, xref: "paper", font: { size: 15 } },
      legend: legendBeside && element.clientWidth > NARROW_PIXELS ? {} : below,
      modebar: { bgcolor: "rgba(0,0,0,0)", color: "#888", activecolor: color },
      xaxis: axis,
      yaxis: axis,
      scene: { xaxis: wall, yaxis: wall, zaxis: wall },
    },
  };
}

const UPRIGHT = { up: { x: 0, y: 0, z: 1 }, center: { x: 0, y: 0, z: 0 } };
const RADIANS_A_PIXEL = 0.01; // a swipe across a phone is about half a turn

// Plotly compares the buttons' functions too, and rebuilds the plot if any is new. Two such rebuilds at once undo
// each other for ever, which freezes the tab. So a plot keeps its configuration while it stays flat or solid.
function config(element, layout) {
  element.firstCamera = structuredClone(layout.scene?.camera);
  const kind = layout.scene ? "solid" : "flat";
  const click = () => window.Plotly.relayout(element, { "scene.camera": { ...UPRIGHT, ...structuredClone(element.firstCamera) } });
  const reset = element.firstCamera ? { name: "reset", title: "Reset the view", icon: window.Plotly.Icons.home, click } : "resetScale2d";
  const modeBarButtons = [[reset, ...downloadButtons(element, layout)]];
  element.configs ??= {};
  return (element.configs[kind] ??= { responsive: true, displaylogo: false, showSendToCloud: false, scrollZoom: false, modeBarButtons });
}

// Plotly would take the wheel and every touch for itself, and the page could not be scrolled past a plot.
// So it gets neither. A tap still reaches it, as a click, and a sideways swipe turns a 3-D plot.
function leaveScrollingToThePage(element) {
  const intercept = (name, listener) =>
    element.addEventListener(
      name,
      (event) => {
        event.stopPropagation();
        listener?.(event);
      },
      { capture: true, passive: true },
    );
  let start, last;
  intercept("wheel");
  intercept("touchend");
  intercept("touchstart", ({ touches }) => (start = last = touches[0]));
  intercept("touchmove", ({ touches: [touch] }) => {
    const sideways = Math.abs(touch.clientX - start.clientX) > Math.abs(touch.clientY - start.clientY);
    if (sideways && element.layout?.scene) turn(element, (last.clientX - touch.clientX) * RADIANS_A_PIXEL);
    last = touch;
  });
}

function turn(element, angle) {
  const { camera } = element.layout.scene;
  const { x, y, z } = camera.eye;
  const eye = { x: x * Math.cos(angle) - y * Math.sin(angle), y: x * Math.sin(angle) + y * Math.cos(angle), z };
  window.Plotly.relayout(element, { "scene.camera": { ...camera, eye } });
}

// Plotly remembers only the turns made on a plot itself, so shared cameras are kept here.
const cameras = (window.ubssCameras ??= {});

function shareCamera(element, name) {
  const follow = ({ "scene.camera": camera }, ended) => {
    if (!camera || element.following) return; // or two plots would echo each other for ever
    cameras[name] = element.layout.scene.camera = camera;
    for (const plot of document.querySelectorAll(`.ubss-plot[data-camera="${name}"]`)) {
      // On a slow computer a dragged plot coasts on past the camera that it reported, so at the end it is set too.
      if ((plot === element && !ended) || !plot.layout?.scene) continue;
      plot.following = (plot.following ?? 0) + 1;
      window.Plotly.relayout(plot, { "scene.camera": structuredClone(camera) }).finally(() => plot.following--);
    }
  };
  for (const [event, ended] of [["plotly_relayouting", false], ["plotly_relayout", true]]) {
    element.removeAllListeners(event);
    element.on(event, (change) => follow(change, ended));
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  let element = parentElement.querySelector(".ubss-plot");
  if (!element) {
    element = parentElement.appendChild(Object.assign(document.createElement("div"), { className: "ubss-plot" }));
    element.dataset.key = data.key;
    leaveScrollingToThePage(element);
  }
  element.style.height = `${data.height}px`;
  // One drawing at a time, and in order.
  element.drawn = Promise.allSettled([element.drawn]).then(loadPlotly).then(async (Plotly) => {
    if (!element.isConnected) return; // the page was left while Plotly loaded, so it has no style to read
    const { data: traces, layout = {} } = JSON.parse(data.figure);
    if (layout.margin?.t < TOOLBAR_PIXELS) layout.margin.t = TOOLBAR_PIXELS;
    const options = config(element, layout); // before a shared camera replaces the figure's own
    const shared = layout.scene && data.camera;
    if (shared) {
      element.dataset.camera = shared;
      layout.scene.camera = structuredClone(cameras[shared] ?? layout.scene.camera);
    }
    element.stopPlaying?.();
    await Plotly.react(element, traces, { uirevision: "kept", ...layout, template: template(element, data) }, options);
    if (!element.isConnected) return Plotly.purge(element);
    if (shared) shareCamera(element, shared);
    element.removeAllListeners("plotly_click");
    if (data.picks) {
      element.on("plotly_click", ({ points: [{ x, y, curveNumber, customdata }] }) =>
        setTriggerValue("pick", { x, y, curve: curveNumber, customdata }),
      );
    }
  });
  // Browsers allow few WebGL contexts, so a plot that has left the page gives its own back.
  return () => setTimeout(() => element.isConnected || window.Plotly?.purge(element));
}
