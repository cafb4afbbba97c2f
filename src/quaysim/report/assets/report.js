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

// A diagram that would be too small to read on one page is printed in pieces.
addEventListener("beforeprint", () => {
  for (const sheet of document.querySelectorAll(".printed:not(:has(svg))")) {
    const piece = document.querySelector(".drawing svg").cloneNode(true);
    piece.setAttribute("viewBox", sheet.dataset.view);
    piece.removeAttribute("height");
    sheet.append(piece);
  }
});

// Plotly cuts off an axis title that is longer than its axis, as on a phone.
function wrapped(axis, pixels) {
  const text = axis?.title?.text;
  if (!text) return axis;
  const lines = text.match(new RegExp(`\\S.{0,${Math.floor(pixels / 6.5)}}(?=\\s|$)|\\S+`, "g")) ?? [];
  return { ...axis, title: { ...axis.title, text: lines.join(" <br>") } };
}

for (const chart of document.querySelectorAll(".chart")) {
  const { data, layout } = JSON.parse(chart.nextElementSibling.textContent);
  layout.xaxis = wrapped(layout.xaxis, chart.clientWidth - 100);
  for (const name of ["yaxis", "yaxis2"].filter((name) => layout[name])) {
    layout[name] = wrapped(layout[name], layout.height - 70);
  }
  // Labels in boxes would run into each other. They still show at a touch.
  for (const trace of data.filter((trace) => trace.mode === "text" && trace.hovertext && chart.clientWidth < 600)) {
    trace.text = trace.text.map(() => "");
  }
  // Dragging would zoom, and so keep a finger from scrolling the page.
  Plotly.newPlot(chart, data, { ...layout, dragmode: false }, { displayModeBar: false, responsive: true }).then(() => {
    makeScalable(chart);
    chart.on("plotly_afterplot", () => makeScalable(chart));
  });
}
