// How the diagram and the map share the stage.

import { byId } from "./dom.js";

// A map that is wider than this for its height goes above the diagram, not beside it.
const WIDEST_BESIDE = 1.8;
const ROOM_ROUND_A_MAP = 130;
const buttons = [...document.querySelectorAll("button.alone")];

function showAlone(chosen) {
  for (const button of buttons) {
    button.ariaPressed = button === chosen;
    button.closest(".pane").classList.toggle("away", Boolean(chosen) && button !== chosen);
  }
}

/** `shape` is the map's width over its height, or null if there is no map. */
export function arrangeStage(shape) {
  const stage = byId("stage");
  byId("map-pane").hidden = shape === null;
  stage.classList.toggle("stacked", shape > WIDEST_BESIDE);
  stage.style.setProperty("--map-height", `${stage.clientWidth / Math.max(shape, 1) + ROOM_ROUND_A_MAP}px`);
  showAlone(null);
}

export function onAlone(diagramResized) {
  for (const button of buttons) {
    button.onclick = () => {
      showAlone(button.ariaPressed === "true" ? null : button);
      if (byId("diagram-pane").offsetParent) diagramResized();
    };
  }
}
