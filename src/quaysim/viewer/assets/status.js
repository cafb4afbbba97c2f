// What the boxes and wires of the diagram show of the moment. Each function gives one that takes a frame's statuses.

import { setText, spelled, svgElement } from "./dom.js";

const [AMOUNT, OF, WORD, BLOCKED, IS_CLOSED] = [0, 1, 2, 3, 4];
const sum = (statuses, field) => statuses.reduce((total, status) => total + status[field], 0);

export function liveBox(group, { label, paths }) {
  const figure = group.querySelector(".figure");
  const count = svgElement("text", { x: 34, y: 10.5 });
  const plate = svgElement("rect", { width: 68, height: 14, rx: 7 });
  const badge = svgElement("g", { class: "badge", transform: "translate(8 -9)", display: "none" }, plate, count);
  group.append(badge);
  let shown;
  return (statuses) => {
    const lanes = paths.map((path) => statuses.get(path)).filter(Boolean);
    if (!lanes.length) return;
    const [amount, blocked] = [sum(lanes, AMOUNT), sum(lanes, BLOCKED)];
    const of = lanes.some((lane) => lane[OF] === null) ? null : sum(lanes, OF);
    let text = `${spelled(amount)}${of === null ? "" : ` of ${spelled(of)}`} ${lanes[0][WORD]}`;
    if (lanes.length > 1 && of === null && amount) text += `, most ${spelled(Math.max(...lanes.map(([each]) => each)))}`;
    const name = `${label}: ${text}${blocked ? `, ${blocked} blocked` : ""}`;
    if (name === shown) return;
    shown = name;
    group.setAttribute("aria-label", name);
    if (figure) setText(figure, text);
    group.style.setProperty("--fill", of === null ? null : Math.min(amount / of || 0, 1));
    group.classList.toggle("marked", blocked > 0);
    badge.setAttribute("display", blocked ? "inline" : "none");
    setText(count, `${spelled(blocked)} blocked`);
  };
}

export function liveWire(group, channels) {
  if (!channels.length) return () => {};
  const line = group.querySelector(".line");
  const { x, y } = line.getPointAtLength(line.getTotalLength() / 2);
  const sign = [svgElement("circle", { r: 5.5 }), svgElement("path", { d: "M-3 0h6" })];
  group.append(svgElement("g", { class: "stop", transform: `translate(${x} ${y})` }, ...sign));
  return (statuses) => {
    group.classList.toggle("closed", channels.every(([, target]) => statuses.get(target)?.[IS_CLOSED]));
    group.classList.toggle("blocked", channels.some(([source]) => statuses.get(source)?.[BLOCKED]));
  };
}
