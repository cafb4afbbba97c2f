// What the boxes and wires of the diagram show of the moment. Each function gives one that takes a frame's statuses.

import { setText, spelled, svgElement } from "./dom.js";

const [AMOUNT, OF, WORD, BLOCKED, DOWN, IS_CLOSED, IS_STOPPED] = [0, 1, 2, 3, 4, 5, 6];
const sum = (lanes, field) => lanes.reduce((total, lane) => total + lane[field], 0);

/** The parts in one box, taken together. */
function summary(lanes) {
  const counted = lanes.filter((lane) => lane[AMOUNT] !== null);
  const troubles = [[BLOCKED, "blocked"], [DOWN, "down"]].filter(([field]) => sum(lanes, field));
  const trouble = troubles.map(([field, word]) => `${spelled(sum(lanes, field))} ${word}`).join(", ");
  if (!counted.length) return { text: lanes[0][WORD], fill: null, trouble };
  const [amount, word] = [sum(counted, AMOUNT), counted[0][WORD]];
  if (counted.every((lane) => lane[OF] !== null)) {
    const of = sum(counted, OF);
    return { text: `${spelled(amount)} of ${spelled(of)} ${word}`, fill: Math.min(amount / of || 0, 1), trouble };
  }
  const most = counted.reduce((greatest, lane) => Math.max(greatest, lane[AMOUNT]), 0);
  const spread = lanes.length > 1 && most > 1 ? `, longest ${spelled(most)}` : "";
  return { text: `${spelled(amount)} ${word}${spread}`, fill: null, trouble };
}

/** Text that would run out of its box is squeezed. Measuring is slow, so it is not done for text that surely fits. */
function setFigure(figure, text, room) {
  setText(figure, text);
  figure.removeAttribute("textLength");
  if (8 * text.length < room || figure.getComputedTextLength() < room) return;
  figure.setAttribute("textLength", room);
  figure.setAttribute("lengthAdjust", "spacingAndGlyphs");
}

export function liveBox(group, { label, paths }) {
  const figure = group.querySelector(".figure");
  const room = group.querySelector(".body").width.baseVal.value - Number(figure?.getAttribute("x")) - 6;
  const [plate, words] = [svgElement("rect", { height: 14, rx: 7 }), svgElement("text", { y: 10.5 })];
  const badge = svgElement("g", { class: "badge", transform: "translate(8 -9)", display: "none" }, plate, words);
  group.append(badge);
  let shown;
  return (statuses) => {
    const lanes = paths.map((path) => statuses.get(path)).filter(Boolean);
    if (!lanes.length) return;
    const { text, fill, trouble } = summary(lanes);
    const name = `${label}: ${text}${trouble && `, ${trouble}`}`;
    if (name === shown) return;
    shown = name;
    group.setAttribute("aria-label", name);
    if (figure) setFigure(figure, text, room);
    group.style.setProperty("--fill", fill);
    group.classList.toggle("marked", Boolean(trouble));
    badge.setAttribute("display", trouble ? "inline" : "none");
    plate.setAttribute("width", 6 * trouble.length + 12);
    words.setAttribute("x", 3 * trouble.length + 6);
    setText(words, trouble);
  };
}

export function liveWire(group, channels) {
  if (!channels.length) return () => {};
  const line = group.querySelector(".line");
  const { x, y } = line.getPointAtLength(line.getTotalLength() / 2);
  const sign = [svgElement("circle", { r: 5.5 }), svgElement("path", { d: "M-3 0h6" })];
  group.append(svgElement("g", { class: "stop", transform: `translate(${x} ${y})` }, ...sign));
  return (statuses) => {
    const isClosed = ([source, target]) => statuses.get(source)?.[IS_STOPPED] || statuses.get(target)?.[IS_CLOSED];
    group.classList.toggle("closed", channels.every(isClosed));
    group.classList.toggle("blocked", channels.some(([source]) => statuses.get(source)?.[BLOCKED]));
  };
}
