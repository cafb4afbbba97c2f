// The key figures, the causes of waiting and the warnings, above the picture.

import { byId, element, showText } from "./dom.js";

export const MOST_WARNINGS = 2;
let shown = "";

function tile(name, ...values) {
  return element("li", {}, element("span", {}, name), element("div", {}, ...values));
}

export function showHeadline({ figures, causes, warnings, isWarmingUp } = { figures: [], causes: [], warnings: [] }) {
  const more = warnings.length > MOST_WARNINGS ? [`${warnings.length - MOST_WARNINGS} more in the panel.`] : [];
  showText(byId("warning"), [...warnings.slice(0, MOST_WARNINGS), ...more].join(" "));
  byId("warming-up").hidden = !isWarmingUp;
  const contents = JSON.stringify([figures, causes]);
  if (contents === shown) return;
  shown = contents;
  const tiles = figures.map(({ name, value, note, isMissed }) =>
    tile(name, element("b", { className: isMissed ? "missed" : "" }, value), element("small", {}, note)));
  const waits = causes.map(([heading, shares]) =>
    tile(heading, ...shares.flatMap(([cause, share]) => [element("b", {}, share), element("small", {}, cause)])));
  byId("headline").replaceChildren(...tiles, ...waits);
  byId("headline").hidden = !byId("headline").children.length;
}
