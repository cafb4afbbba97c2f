// What the boxes and wires of the diagram show of the moment. Each function gives one that takes a frame's statuses.

import { setText, spelled, svgElement } from "./dom.js";

const [AMOUNT, OF, WORD, BLOCKED, DOWN, IS_CLOSED, IS_STOPPED, NOTE] = [0, 1, 2, 3, 4, 5, 6, 7];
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

/** A few words on a plate at a box's edge. The result sets them. */
function tag(group, className, x, y) {
  const [plate, words] = [svgElement("rect", { height: 14, rx: 7 }), svgElement("text", { y: 10.5 })];
  const made = svgElement("g", { class: className, transform: `translate(${x} ${y})`, display: "none" }, plate, words);
  group.append(made);
  return (text) => {
    made.setAttribute("display", text ? "inline" : "none");
    plate.setAttribute("width", 6 * text.length + 12);
    words.setAttribute("x", 3 * text.length + 6);
    setText(words, text);
  };
}

export function liveBox(group, { label, paths }) {
  const figure = group.querySelector(".figure");
  const room = group.querySelector(".body").width.baseVal.value - Number(figure?.getAttribute("x")) - 6;
  const setTrouble = tag(group, "badge", 8, -9);
  const setNote = tag(group, "badge note", 8, group.querySelector(".body").height.baseVal.value - 3);
  let shown;
  return (statuses) => {
    const lanes = paths.map((path) => statuses.get(path)).filter(Boolean);
    if (!lanes.length) return;
    const { text, fill, trouble } = summary(lanes);
    const note = lanes.every((lane) => lane[NOTE] === lanes[0][NOTE]) ? lanes[0][NOTE] : "";
    const name = `${label}: ${[text, trouble, note].filter(Boolean).join(", ")}`;
    if (name === shown) return;
    shown = name;
    group.setAttribute("aria-label", name);
    if (figure) setFigure(figure, text, room);
    group.style.setProperty("--fill", fill);
    group.classList.toggle("marked", Boolean(trouble));
    setTrouble(trouble);
    setNote(note);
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
