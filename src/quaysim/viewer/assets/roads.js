// The layers under the markers: the roads, their hold-ups, and the scale bar.

import { byId, colour, spelled } from "./dom.js";

export const HOLD_UP_WIDTHS = [2.5, 4, 6];
const NEAR_PIXELS = 5;
// Narrower than a real lane, so that the roads of a site plan stay in the background.
const ROAD_IN_METRES = 1.5;
const SMALLER_UNITS = { km: ["m", 1000], mi: ["ft", 5280] };

export function traceEdge(context, camera, nodes, a, b) {
  const [x0, y0] = [camera.x(nodes[2 * a]), camera.y(nodes[2 * a + 1])];
  const [x1, y1] = [camera.x(nodes[2 * b]), camera.y(nodes[2 * b + 1])];
  const isOutside = (p, q, size) => Math.max(p, q) < 0 || Math.min(p, q) > size;
  if (isOutside(x0, x1, camera.width) || isOutside(y0, y1, camera.height)) return;
  context.moveTo(x0, y0);
  context.lineTo(x1, y1);
}

export const edgeName = ({ labels }, a, b) => `${labels[a]} → ${labels[b]}`;

/** The rows of the ends of the nearest edge that is near a pixel. */
export function edgeAt(camera, { nodes, edges }, across, down) {
  const [x, y] = [(across - camera.left) / camera.scale, (camera.bottom - down) / camera.scale];
  let [nearest, least] = [undefined, (NEAR_PIXELS / camera.scale) ** 2];
  for (let edge = 0; edge < edges.length; edge += 2) {
    const a = 2 * edges[edge], b = 2 * edges[edge + 1];
    const dx = nodes[b] - nodes[a], dy = nodes[b + 1] - nodes[a + 1], px = x - nodes[a], py = y - nodes[a + 1];
    const along = Math.min(Math.max((px * dx + py * dy) / (dx * dx + dy * dy || 1), 0), 1);
    const squared = (px - along * dx) ** 2 + (py - along * dy) ** 2;
    if (squared < least) [nearest, least] = [[a / 2, b / 2], squared];
  }
  return nearest;
}

/** The length of a middling edge, or 0 on a plane. */
export function usualEdge({ nodes, edges }) {
  const lengths = new Float64Array(edges.length / 2).map((_, edge) => {
    const [a, b] = [2 * edges[2 * edge], 2 * edges[2 * edge + 1]];
    return Math.hypot(nodes[a] - nodes[b], nodes[a + 1] - nodes[b + 1]);
  });
  return lengths.sort()[lengths.length >> 1] ?? 0;
}

export function drawRoads(context, camera, map) {
  const { nodes, edges } = map;
  context.strokeStyle = colour("site-road");
  if (map.plane) {
    const [left, bottom, right, top] = map.plane;
    const plane = [camera.x(left), camera.y(top), (right - left) * camera.scale, (top - bottom) * camera.scale];
    context.fillStyle = colour("sunken");
    context.lineWidth = 1;
    if (!map.site) context.fillRect(...plane);
    context.strokeRect(...plane);
    return;
  }
  const width = map.site ? (ROAD_IN_METRES * camera.scale) / map.site.cell : (map.usualEdge * camera.scale) / 14;
  context.lineWidth = Math.min(Math.max(width, 1), 5);
  context.lineCap = context.lineWidth > 2 ? "round" : "butt";
  // One path of many crossing lines is far slower to draw than several short ones.
  for (let first = 0; first < edges.length; first += 200) {
    context.beginPath();
    const last = Math.min(first + 200, edges.length);
    for (let edge = first; edge < last; edge += 2) traceEdge(context, camera, nodes, edges[edge], edges[edge + 1]);
    context.stroke();
  }
  drawNames(context, camera, map);
}

function hasMoreRoadsAbove({ nodes, edges }, node) {
  const rise = (end, index) => (edges[index ^ 1] === node ? Math.sign(nodes[2 * end + 1] - nodes[2 * node + 1]) : 0);
  return edges.reduce((sum, end, index) => sum + rise(end, index), 0) > 0;
}

/** A name that would run into an earlier one is left out until the map is zoomed in. */
function drawNames(context, camera, map) {
  const { nodes, named, labels } = map;
  Object.assign(context, { font: `12px ${colour("font")}`, textAlign: "center", lineWidth: 4, lineJoin: "round" });
  const taken = [];
  for (const node of named) {
    const name = labels[node];
    const [x, y] = [camera.x(nodes[2 * node]), camera.y(nodes[2 * node + 1])];
    const half = context.measureText(name).width / 2 + 3;
    context.fillStyle = colour("outline");
    context.beginPath();
    context.arc(x, y, 3.5, 0, 2 * Math.PI);
    context.fill();
    const middle = x < 0 || x > camera.width ? x : Math.min(Math.max(x, half), camera.width - half);
    const line = y + (hasMoreRoadsAbove(map, node) ? 21 : -13);
    if (taken.some(([tx, ty, other]) => Math.abs(tx - middle) < half + other && Math.abs(ty - line) < 14)) continue;
    taken.push([middle, line, half]);
    context.strokeStyle = colour("surface");
    context.strokeText(name, middle, line);
    context.fillStyle = colour("text");
    context.fillText(name, middle, line);
  }
}

/** The bounds of the three grades. Amounts below the first are too slight to be drawn. */
export function holdUpGrades({ edges }) {
  const worst = edges.reduce((most, [, , amount]) => Math.max(most, amount), 0);
  const isCount = edges.every(([, , amount]) => Number.isInteger(amount));
  return isCount ? [0, 1, 2, 3].map((grade) => grade * Math.ceil(worst / 3)) : [0.02, 0.2, 0.5, 1].map((share) => share * worst);
}

export function drawHoldUps(context, camera, { nodes }, holdUps) {
  const grades = holdUpGrades(holdUps);
  context.lineCap = "round";
  HOLD_UP_WIDTHS.forEach((width, grade) => {
    context.strokeStyle = colour(`site-hold-up-${grade + 1}`);
    context.lineWidth = width;
    context.beginPath();
    for (const [a, b, amount] of holdUps.edges) {
      if (amount > grades[grade] && amount <= grades[grade + 1]) traceEdge(context, camera, nodes, a, b);
    }
    context.stroke();
  });
}

export function showScale(camera, { cell, unit }) {
  const bar = byId("scale");
  bar.className = cell ? "true" : "";
  if (!cell) {
    bar.style.width = "";
    bar.textContent = "A sketch: the map has no coordinates";
    return;
  }
  let perPixel = cell / camera.scale;
  if (120 * perPixel < 1 && unit in SMALLER_UNITS) [unit, perPixel] = [SMALLER_UNITS[unit][0], perPixel * SMALLER_UNITS[unit][1]];
  const power = 10 ** Math.floor(Math.log10(120 * perPixel));
  const length = power * ([5, 2].find((step) => step * power <= 120 * perPixel) ?? 1);
  bar.style.width = `${length / perPixel}px`;
  bar.textContent = `${spelled(length)} ${unit}`;
}
