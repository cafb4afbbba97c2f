// Plotly's charts. Its script is large, so it is loaded when the first one is wanted.

import { element } from "./dom.js";

const HEIGHT = 205;
let plotly;

function loadPlotly() {
  return new Promise((onload) => document.head.append(element("script", { src: "assets/plotly.min.js", onload })));
}

export async function drawCharts(holder, charts) {
  if (charts.length) await (plotly ??= loadPlotly());
  for (const spare of [...holder.children].slice(charts.length)) {
    Plotly.purge(spare);
    spare.remove();
  }
  charts.forEach(({ data, layout }, index) => {
    const chart = holder.children[index] ?? holder.appendChild(element("div"));
    const size = { width: holder.clientWidth, height: HEIGHT };
    Plotly.react(chart, data, { ...layout, ...size, dragmode: false }, { displayModeBar: false });
  });
}
