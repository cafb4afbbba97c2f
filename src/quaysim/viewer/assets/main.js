// Asks for one frame after another, and hands each to the parts of the page.

import { Controls } from "./controls.js";
import { Diagram } from "./diagram.js";
import { byId, showText } from "./dom.js";
import { SettingsForm } from "./form.js";
import { RoadMap } from "./map.js";
import { Panel } from "./panel.js";
import { repeat } from "./repeat.js";
import { ask } from "./server.js";
import { arrangeStage, giveMapAllTheRoom, onViewChosen } from "./stage.js";

const MILLISECONDS_PER_FRAME = { playing: 40, racing: 100, resting: 300, gone: 1000 };

let viewer;
let run;
// The server refuses what a page of an earlier viewer tells it.
const tell = (name, body) => ask(name, { ...body, viewer });
const controls = new Controls(tell, () => refresh());
let diagramSize = 0;
const panel = new Panel((part) => diagram.select(part));
const diagram = new Diagram((part) => panel.open(part));
const map = new RoadMap(() => refresh(), (part) => panel.open(part));
const form = new SettingsForm(tell, () => controls.resume());
onViewChosen(() => diagram.load());

const refresh = repeat(async () => {
  const started = performance.now();
  const frame = await ask("frame", undefined, map.questions);
  if (frame.viewer && frame.viewer !== (viewer ??= frame.viewer)) {
    location.reload();
    return new Promise(() => {});
  }
  controls.show(frame);
  if (frame.isBusy) return 0;
  showText(byId("error"), frame.error ?? frame.refusal);
  form.isUsable = !frame.isGone;
  if (frame.refusal) return MILLISECONDS_PER_FRAME[frame.isGone ? "gone" : "resting"];
  if (frame.run !== run || (frame.map && map.shape === null)) await begin(frame);
  else if (frame.map) await map.show(frame);
  if ((frame.diagramSize ?? 0) !== diagramSize) await arrange(frame);
  if (frame.parts) diagram.show(frame.parts);
  panel.follow(frame);
  const pace = frame.state !== "playing" ? "resting" : frame.speed && !frame.hasTarget ? "playing" : "racing";
  return MILLISECONDS_PER_FRAME[pace] - (performance.now() - started);
});

async function begin(frame) {
  run = frame.run;
  map.reset();
  panel.reset();
  if (frame.map) await map.show(frame);
  await Promise.all([form.load(), arrange(frame)]);
}

/** Processes add to the diagram as they start, and as they turn to further resources. */
async function arrange(frame) {
  diagramSize = frame.diagramSize ?? 0;
  arrangeStage(map.shape, map.isSite, frame.hasDiagram);
  await diagram.load();
  if (frame.hasDiagram && !diagram.fits) giveMapAllTheRoom();
  byId("nothing").hidden = Boolean(frame.map || frame.error || frame.hasDiagram);
}
