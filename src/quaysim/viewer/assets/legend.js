// The map's legend, which also counts what is on the map.

import { byId, element, spelled, svgElement } from "./dom.js";
import { HOLD_UP_WIDTHS, holdUpGrades } from "./roads.js";

const MOST_STYLES = 24;
let shown = "";

function markerEntry({ name, state, outline, colour, isFilled, markers }, index, styles) {
  const look = { fill: isFilled ? colour : "none", stroke: colour, "stroke-width": 0.22, "stroke-linejoin": "round" };
  const sample = svgElement("svg", { viewBox: "-1.2 -1.2 2.4 2.4" }, svgElement("polygon", { points: outline.join(" "), ...look }));
  const heading = state && name !== styles[index - 1]?.name ? [element("span", { className: "name" }, `${name}:`)] : [];
  return element("li", {}, ...heading, sample, state || name, element("b", {}, spelled(markers.length)));
}

function lineEntry(text, ink, width, dashes = "none") {
  const line = svgElement("path", { d: "M0 7h20", "stroke-width": width, "stroke-dasharray": dashes });
  line.style.stroke = `var(--${ink})`;
  return element("li", {}, svgElement("svg", { viewBox: "0 0 20 14" }, line), text);
}

export function showLegend({ wardrobe, hasHadSignals }, holdUps) {
  const styles = [...wardrobe.styles.values()].slice(0, MOST_STYLES).sort((a, b) => a.name.localeCompare(b.name));
  const grades = holdUps?.edges.length ? holdUpGrades(holdUps).slice(0, 3).map(spelled) : [];
  const contents = JSON.stringify([styles.map((s) => [s.name, s.state, s.markers.length]), hasHadSignals, holdUps?.name, grades]);
  if (contents === shown) return;
  shown = contents;
  byId("map-legend").replaceChildren(
    ...styles.map(markerEntry),
    ...(hasHadSignals ? [lineEntry("message", "outline", 1.5), lineEntry("lost message", "alert", 1.5, "3 4")] : []),
    ...(holdUps ? [element("li", { className: "name" }, `${holdUps.name}:${grades.length ? "" : " none"}`)] : []),
    ...grades.map((least, grade) => lineEntry(`over ${least}`, `hold-up-${grade + 1}`, HOLD_UP_WIDTHS[grade])),
  );
}
