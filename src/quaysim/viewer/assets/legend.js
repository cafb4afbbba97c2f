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

/** The heading, the word and the ink of each kind of glyph, with how many there are. */
function counted(glyphs) {
  const keys = [...glyphs.values()].filter(({ legend }) => legend).map(({ legend }) => JSON.stringify(legend));
  return [...new Set(keys)].sort().map((key) => [...JSON.parse(key), keys.filter((each) => each === key).length]);
}

function glyphEntry([name, word, ink, count], index, kinds) {
  const swatch = element("span", { className: "swatch" });
  swatch.style.background = `var(--site-${ink})`;
  const heading = name === kinds[index - 1]?.[0] ? [] : [element("span", { className: "name" }, `${name}:`)];
  return element("li", {}, ...heading, swatch, word, element("b", {}, spelled(count)));
}

export function showLegend({ markers: { wardrobe, hasHadSignals }, site, holdUps }) {
  const kinds = counted(site.glyphs);
  const styles = [...wardrobe.styles.values()].slice(0, MOST_STYLES).sort((a, b) => a.name.localeCompare(b.name));
  const grades = holdUps?.edges.length ? holdUpGrades(holdUps).slice(0, 3).map(spelled) : [];
  const contents = JSON.stringify([kinds, styles.map((s) => [s.name, s.state, s.markers.length]), hasHadSignals, holdUps?.name, grades]);
  if (contents === shown) return;
  shown = contents;
  byId("map-legend").replaceChildren(
    ...kinds.map(glyphEntry),
    ...styles.map(markerEntry),
    ...(hasHadSignals ? [lineEntry("message", "outline", 1.5), lineEntry("lost message", "alert", 1.5, "3 4")] : []),
    ...(holdUps ? [element("li", { className: "name" }, `${holdUps.name}:${grades.length ? "" : " none"}`)] : []),
    ...grades.map((least, grade) => lineEntry(`> ${least}`, `site-hold-up-${grade + 1}`, HOLD_UP_WIDTHS[grade])),
  );
}
