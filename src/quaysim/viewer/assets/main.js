// Asks for one frame after another, and hands each to the parts of the page.

import { ask, repeat } from "./api.js";
import { Controls } from "./controls.js";
import { Diagram } from "./diagram.js";
import { byId, showText } from "./dom.js";
import { SettingsForm } from "./form.js";
import { RoadMap } from "./map.js";
import { Panel } from "./panel.js";
import { arrangeStage, onAlone } from "./stage.js";

const MILLISECONDS_PER_FRAME = { playing: 40, racing: 100, resting: 300 };

const controls = new Controls(() => refresh());
const panel = new Panel((part) => diagram.select(part));
const diagram = new Diagram((part) => panel.open(part));
const map = new RoadMap();
const form = new SettingsForm(() => controls.resume());
onAlone(() => diagram.load(diagram.folded));
let run;

const refresh = repeat(async () => {
  const started = performance.now();
  const frame = await ask("frame");
  controls.show(frame);
  if (frame.isBusy) return 0;
  showText(byId("error"), frame.error ?? frame.refusal);
  if (frame.refusal) return frame.isGone ? Infinity : MILLISECONDS_PER_FRAME.resting;
  if (frame.run !== run || (frame.map && map.shape === null)) await begin(frame);
  else if (frame.map) await map.show(frame);
  if (frame.parts) diagram.show(frame.parts);
  panel.follow(frame);
  const pace = frame.state !== "playing" ? "resting" : frame.speed && !frame.hasTarget ? "playing" : "racing";
  return MILLISECONDS_PER_FRAME[pace] - (performance.now() - started);
});

async function begin(frame) {
  run = frame.run;
  map.reset();
  if (frame.map) await map.show(frame);
  arrangeStage(map.shape);
  await Promise.all([form.load(), diagram.load()]);
  byId("nothing").hidden = Boolean(frame.map || frame.error) || !byId("diagram-pane").hidden;
}
