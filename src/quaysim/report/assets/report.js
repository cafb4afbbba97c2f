"use strict";

for (const section of document.querySelectorAll("section[id]")) {
  const link = Object.assign(document.createElement("a"), { href: `#${section.id}` });
  link.textContent = section.querySelector("h2").textContent;
  document.querySelector("nav").append(link);
}

// With a view box, the print style can scale a chart to the paper without having it drawn again.
function makeScalable(chart) {
  for (const svg of chart.querySelectorAll(".main-svg")) {
    svg.setAttribute("viewBox", `0 0 ${svg.getAttribute("width")} ${svg.getAttribute("height")}`);
  }
}

for (const chart of document.querySelectorAll(".chart")) {
  const { data, layout } = JSON.parse(chart.nextElementSibling.textContent);
  // Dragging would zoom, and so keep a finger from scrolling the page.
  Plotly.newPlot(chart, data, { ...layout, dragmode: false }, { displayModeBar: false, responsive: true }).then(() => {
    makeScalable(chart);
    chart.on("plotly_afterplot", () => makeScalable(chart));
  });
}
