// How the diagram and the map share the stage.

import { byId } from "./dom.js";

// A map that is wider than this for its height goes above the diagram, not beside it.
const WIDEST_BESIDE = 1.8;
const ROOM_ROUND_A_MAP = 130;
const buttons = [...byId("views").children];
let chosen;

function show(view) {
  for (const button of buttons) button.ariaPressed = button.value === view;
  byId("map-pane").classList.toggle("away", view === "diagram");
  byId("diagram-pane").classList.toggle("away", view === "map");
}

/** `shape` is the map's width over its height, or null if there is no map. A site plan wants all the room. */
export function arrangeStage(shape, isSite, hasDiagram) {
  const stage = byId("stage");
  byId("map-pane").hidden = shape === null;
  byId("diagram-pane").hidden = !hasDiagram;
  byId("views").hidden = shape === null || !hasDiagram;
  stage.classList.toggle("stacked", isSite || shape > WIDEST_BESIDE);
  stage.style.setProperty("--map-height", `${stage.clientWidth / Math.max(shape, 1) + ROOM_ROUND_A_MAP}px`);
  buttons[0].textContent = isSite ? "Plan" : "Map";
  show(byId("views").hidden ? "both" : (chosen ?? (isSite ? "map" : "both")));
}

/** A diagram of which only a piece would show is better seen by itself. */
export function giveMapAllTheRoom() {
  if (!chosen && !byId("views").hidden) show("map");
}

export function onViewChosen(changed) {
  for (const button of buttons) {
    button.onclick = () => {
      show((chosen = button.value));
      changed();
    };
  }
}
