// A floor plan whose sources and microphones are dragged, or moved by the arrow keys.
// The server hears only where a move ends, and checks it. If it refuses, the piece goes back.

const { add } = await import(new URL("ui/elements.js", location.href));

const MARGIN = 24; // pixels around the walls
const LEAST_REACH = 34; // pixels from the microphones' centre to their handles, which would else overlap
const STEPS = { sources: 0.05, array: 0.05, microphones: 0.01 }; // metres for a key, and five times that with Shift
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const TYPING_MS = 300; // a pause this long ends a move by keys
const GREY = "#667085";

const rounded = (metres, digits) => Number(metres.toFixed(digits));
const centreOf = (places) => [0, 1].map((axis) => places.reduce((sum, place) => sum + place[axis], 0) / places.length);

function shape(parent, tag, attributes, text = "") {
  const element = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
}

class Plan {
  constructor(parent) {
    this.root = add(parent, "div", "ubss-plan", { role: "group", ariaLabel: "Floor plan" });
    this.root.plan = this;
    this.drawing = this.root.appendChild(document.createElementNS("http://www.w3.org/2000/svg", "svg"));
    this.handles = [];
    new ResizeObserver(() => requestAnimationFrame(() => this.draw())).observe(this.root);
  }

  // An answer to an earlier move must not undo a later one.
  follow(data, tell) {
    this.tell = tell;
    if (this.moving || (data.ticket && this.ticket && data.ticket !== this.ticket)) return;
    const counts = (room) => `${room?.sources.length} ${room?.microphones.length}`;
    const isAlike = counts(data) === counts(this.room);
    this.room = structuredClone(data);
    if (!isAlike) this.makeHandles();
    this.draw();
  }

  makeHandles() {
    this.handles.forEach(({ button }) => button.remove());
    this.handles = [
      ...this.room.sources.map((_, index) => this.handle("sources", index, "", `${index + 1}`, this.room.colours[index])),
      this.handle("array", null, "ubss-array", "", GREY),
      ...this.room.microphones.map((_, index) => this.handle("microphones", index, "ubss-microphone", `M${index + 1}`, GREY)),
    ];
  }

  handle(kind, index, className, text, colour) {
    const button = add(this.root, "button", className, { textContent: text });
    button.style.setProperty("--colour", colour);
    const places = () => (kind === "array" ? this.room.microphones : [this.room[kind][index]]);
    const moveFrom = (starts, by) => {
      places().forEach((place, i) => by.forEach((metres, axis) => (place[axis] = rounded(starts[i][axis] + rounded(metres, 2), 4))));
      this.moving = true;
      this.draw();
    };
    button.onpointerdown = (down) => {
      const starts = structuredClone(places());
      const frame = this.root.getBoundingClientRect();
      button.setPointerCapture(down.pointerId);
      button.onpointermove = ({ clientX, clientY }) => {
        const x = Math.min(Math.max(clientX, frame.left), frame.right);
        const y = Math.min(Math.max(clientY, frame.top), frame.bottom);
        moveFrom(starts, [(x - down.clientX) / this.scale, (down.clientY - y) / this.scale]);
      };
    };
    button.onlostpointercapture = () => {
      button.onpointermove = null;
      this.finish();
    };
    button.onkeydown = (event) => {
      if (!ARROWS[event.key]) return;
      event.preventDefault();
      const metres = STEPS[kind] * (event.shiftKey ? 5 : 1);
      moveFrom(structuredClone(places()), ARROWS[event.key].map((sign) => sign * metres));
      clearTimeout(this.pause);
      this.pause = setTimeout(() => this.finish(), TYPING_MS);
    };
    return { kind, index, button, caption: add(button, "span", "ubss-caption") };
  }

  finish() {
    if (!this.moving) return;
    this.moving = false;
    const { sources, microphones } = this.room;
    this.tell({ sources, microphones, ticket: (this.ticket = Date.now()) });
  }

  draw() {
    if (!this.room || !this.root.clientWidth) return;
    const { size: [width, depth], sources, microphones, names, notes, colours, height } = this.room;
    this.scale = Math.min((this.root.clientWidth - 2 * MARGIN) / width, (height - 2 * MARGIN) / depth);
    this.root.style.height = `${depth * this.scale + 2 * MARGIN}px`;
    const left = (this.root.clientWidth - width * this.scale) / 2;
    const pixels = ([x, y]) => [left + x * this.scale, MARGIN + (depth - y) * this.scale];
    const line = ([x1, y1], [x2, y2], style) => shape(this.drawing, "line", { x1, y1, x2, y2, ...style });

    this.drawing.replaceChildren();
    const walls = { x: left, y: MARGIN, width: width * this.scale, height: depth * this.scale, rx: 3 };
    shape(this.drawing, "rect", { ...walls, fill: "#8881", stroke: GREY, "stroke-width": 4 });
    for (let x = 1; x < width; x++) line(pixels([x, 0]), pixels([x, depth]), { stroke: "#8883" });
    for (let y = 1; y < depth; y++) line(pixels([0, y]), pixels([width, y]), { stroke: "#8883" });
    const below = { x: left, y: depth * this.scale + 2 * MARGIN - 5, fill: "currentColor", opacity: 0.7 };
    shape(this.drawing, "text", below, `${width} × ${depth} m. Drag anything, or use the arrow keys.`);
    sources.forEach((source, i) => {
      for (const microphone of microphones) line(pixels(source), pixels(microphone), { stroke: colours[i], opacity: 0.45 });
    });

    const centre = centreOf(microphones);
    for (const { kind, index, button, caption } of this.handles) {
      const place = kind === "array" ? centre : this.room[kind][index];
      let [x, y] = pixels(place);
      if (kind === "microphones") {
        shape(this.drawing, "circle", { cx: x, cy: y, r: 3, fill: "currentColor" });
        const turn = Math.atan2(place[1] - centre[1], place[0] - centre[0]);
        const away = Math.hypot(place[0] - centre[0], place[1] - centre[1]) * this.scale;
        const further = Math.max(LEAST_REACH + microphones.length - away, 0);
        const handle = [x + further * Math.cos(turn), y - further * Math.sin(turn)];
        line([x, y], handle, { stroke: GREY });
        [x, y] = handle;
      }
      const name = { sources: names[index], microphones: `Microphone ${index + 1}`, array: "All microphones" }[kind];
      Object.assign(button.style, { left: `${x}px`, top: `${y}px` });
      button.title = button.ariaLabel = `${name}, at ${place[0].toFixed(2)}, ${place[1].toFixed(2)} m`;
      if (kind === "sources") caption.textContent = this.moving ? "" : notes[index];
    }
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  const plan = parentElement.querySelector(".ubss-plan")?.plan ?? new Plan(parentElement);
  plan.follow(data, (moved) => setTriggerValue("moved", moved));
}
