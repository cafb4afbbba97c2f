// Play, pause, step, speed and run to a time, and the clock beside them.

import { byId, element, setText, showText, spelled } from "./dom.js";

const UNITS = { days: 86400, h: 3600, min: 60, s: 1 };
const SPEEDS = [0.2, 1, 2, 5, 10, 30, 60, 120, 300, 900, 3600, 6 * 3600, 86400, 7 * 86400];
const STATES = { playing: "Playing", paused: "Paused", ended: "Ended", failed: "Failed" };

function speedName(speed) {
  if (speed === 1) return "real time";
  const [unit, size] = Object.entries(UNITS).find(([, size]) => speed >= size) ?? ["s", 1];
  return `${spelled(speed / size)} ${speed === UNITS.days ? "day" : unit} per second`;
}

export class Controls {
  #frame = {};
  #commands = Promise.resolve();
  #chosenSpeed;
  #changed;
  #tell;

  constructor(tell, changed) {
    this.#tell = tell;
    this.#changed = changed;
    byId("play").onclick = () => this.#send(this.#frame.state === "playing" ? "pause" : "play");
    byId("step").onclick = () => this.#send("step");
    byId("speed").onchange = ({ target }) => this.#send("speed", (this.#chosenSpeed = Number(target.value) || null));
    byId("run-to").onsubmit = (event) => {
      event.preventDefault();
      this.#send("run to", byId("target").value);
    };
    byId("slider").oninput = ({ target }) => this.#send("seek", Number(target.value));
    // Space would press a button again that has been clicked. After the mouse, it should play or pause.
    document.addEventListener("click", ({ target, detail }) => detail && target.closest("button, summary")?.blur());
    document.addEventListener("keydown", (event) => this.#shortcut(event));
  }

  /** After a restart, go on as before. */
  resume() {
    const { state, hasTarget } = this.#frame;
    showText(byId("notice"), "");
    if (this.#chosenSpeed !== undefined) this.#send("speed", this.#chosenSpeed);
    if (state === "playing" && !hasTarget) this.#send("play");
    if (document.activeElement === byId("restart")) byId("restart").blur();
    this.#changed();
  }

  show(frame) {
    setText(byId("state"), frame.isBusy ? "The model is busy" : (STATES[frame.state] ?? "Closed"));
    if (frame.isBusy) return;
    const isLive = frame.state === "playing" || frame.state === "paused";
    for (const control of document.querySelectorAll("header .group :is(button, input, select)")) control.disabled = !isLive;
    byId("speed").disabled ||= frame.isRealTime;
    setText(byId("play"), frame.state === "playing" ? "Pause" : "Play");
    if (!frame.isGone) {
      setText(byId("date"), frame.date ?? "");
      setText(byId("elapsed"), frame.elapsed ?? "");
      byId("progress").value = frame.progress ?? Number(frame.state === "ended");
      if (!byId("slider").matches(":active")) byId("slider").value = frame.progress ?? 0;
    }
    if (frame.speed !== undefined && frame.speed !== this.#frame.speed) this.#showSpeed(frame.speed);
    this.#frame = frame;
  }

  #showSpeed(speed) {
    const speeds = [...new Set([...SPEEDS, speed ?? 1])].sort((a, b) => a - b);
    const options = speeds.map((each) => element("option", { value: each }, speedName(each)));
    byId("speed").replaceChildren(...options, element("option", { value: 0 }, "full speed"));
    byId("speed").value = speed ?? 0;
  }

  /** One at a time, so that they arrive in order. */
  #send(action, value) {
    this.#commands = this.#commands.then(async () => {
      showText(byId("notice"), (await this.#tell("command", { action, value })).refusal);
      this.#changed();
    });
  }

  #shortcut(event) {
    const button = { " ": "play", ".": "step" }[event.key];
    const ownsTheKey = event.key === " " ? "input:not([type=range]), select, button, summary, [role=button]" : "input, select";
    if (!button || event.ctrlKey || event.metaKey || event.altKey || event.target.closest(ownsTheKey)) return;
    event.preventDefault();
    byId(button).click();
  }
}
