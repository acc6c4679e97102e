// A plot's buttons for slides: the picture, and its data.

// A 3-D plot is drawn in pixels, at twice this size.
const SOLID = { format: "png", width: 1200, height: 900, scale: 2 };
const FLAT_WIDTH = 960;
const TABLE_ICON = { width: 24, height: 24, path: "M2 3h20v18H2zM4 9v4h7V9zm9 0v4h7V9zM4 15v4h7v-4zm9 0v4h7v-4z" };

function save(url, name) {
  Object.assign(document.createElement("a"), { href: url, download: name }).click();
}

async function savePicture(element) {
  const { data, layout } = element;
  const height = Math.round(Math.min((FLAT_WIDTH * element.clientHeight) / element.clientWidth, 0.75 * FLAT_WIDTH));
  const options = layout.scene ? SOLID : { format: "svg", width: FLAT_WIDTH, height: Math.max(height, 320) };
  // On the page's own background, or the dark theme's pale text would vanish on a white slide.
  const paper = getComputedStyle(element).getPropertyValue("--st-background-color");
  const template = structuredClone(layout.template);
  template.layout.font.size = layout.scene ? 24 : 18;
  template.layout.title.font.size = template.layout.font.size + 2;
  const margin = { ...layout.margin, l: 20, t: 2.5 * template.layout.font.size };
  const figure = { data: layout.scene ? data.map(thicker) : data, layout: { ...layout, template, margin, paper_bgcolor: paper } };
  save(await window.Plotly.toImage(figure, options), `${element.dataset.key}.${options.format}`);
}

/** Lines keep their width in pixels, so they would be lost in the larger picture. */
function thicker(trace) {
  return trace.line?.width ? { ...trace, line: { ...trace.line, width: 2 * trace.line.width } } : trace;
}

const isList = (values) => Array.isArray(values) || ArrayBuffer.isView(values);

/** One row a point. A heat map has one for each cell, and a surface one for each corner. */
function rowsOf(trace, number) {
  const along = (axis, i) => trace[axis]?.[i] ?? (trace[`${axis}0`] ?? 0) + i * (trace[`d${axis}`] ?? 1);
  const name = trace.name ?? `trace ${number}`;
  if (isList(trace.z?.[0])) {
    const corner = (axis, row, column, i) => (isList(trace[axis]?.[0]) ? trace[axis][row][column] : along(axis, i));
    return [...trace.z].flatMap((cells, row) =>
      Array.from(cells, (z, column) => ({ series: name, x: corner("x", row, column, column), y: corner("y", row, column, row), z })),
    );
  }
  const lists = {
    z: trace.z,
    colour: trace.marker?.colorscale && trace.marker.color,
    label: trace.text,
    x_error: trace.error_x?.array,
    y_error: trace.error_y?.array,
    ...Object.fromEntries(["lowerfence", "q1", "median", "q3", "upperfence"].map((part) => [part, trace[part]])),
  };
  const extras = Object.entries(lists).filter(([, values]) => isList(values));
  return Array.from({ length: (trace.x ?? trace.y ?? []).length }, (_, i) => ({
    series: name,
    x: along("x", i),
    y: along("y", i),
    ...Object.fromEntries(extras.map(([column, values]) => [column, values[i]])),
  }));
}

function cell(value) {
  if (typeof value !== "string") return Number.isFinite(value) ? Number(value.toPrecision(7)) : "";
  const text = new DOMParser().parseFromString(value, "text/html").body.textContent; // Plotly's texts are HTML
  return `"${text.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`; // or a spreadsheet would run it
}

function saveData(element) {
  const rows = element._fullData.flatMap(rowsOf); // there, the packed arrays have been unpacked
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const heads = columns.map((name) => {
    const title = (element.layout.scene ?? element.layout)[`${name}axis`]?.title?.text;
    return title ? `${name}: ${title}` : name;
  });
  const known = new Map(); // a name comes in every row, and is slow to parse
  const written = (value) => (typeof value === "string" ? known.set(value, known.get(value) ?? cell(value)).get(value) : cell(value));
  const lines = [heads, ...rows.map((row) => columns.map((name) => row[name]))].map((values) => values.map(written).join(","));
  const url = URL.createObjectURL(new Blob(["\ufeff", lines.join("\n"), "\n"], { type: "text/csv" }));
  save(url, `${element.dataset.key}.csv`);
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

export function downloadButtons(element, layout) {
  const picture = `Download as ${layout.scene ? "PNG" : "SVG"}`;
  return [
    { name: "picture", title: picture, icon: window.Plotly.Icons.camera, click: () => savePicture(element) },
    { name: "data", title: "Download the data as CSV", icon: TABLE_ICON, click: () => saveData(element) },
  ];
}
