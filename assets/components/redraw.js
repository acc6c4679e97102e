// Hands a newer figure to a plot that is already on the page.

export default function ({ data }) {
  let waiting;
  const deliver = () => {
    const plot = document.querySelector(`.ubss-plot[data-key="${data.key}"]`);
    if (!plot?.data) return (waiting = setTimeout(deliver, 50));
    const { data: traces, layout } = JSON.parse(data.figure);
    window.Plotly.react(plot, traces, { ...plot.layout, ...layout, margin: plot.layout.margin });
  };
  deliver();
  return () => clearTimeout(waiting);
}
