// The network's diagram: loading, folding, zooming and choosing a part.

import { ask } from "./server.js";
import { byId, onZoom, svgElement } from "./dom.js";
import { liveBox, liveWire } from "./status.js";

// Below this, text is hard to read, so the diagram scrolls instead.
const SMALLEST_FIT = 0.85;
const LARGEST_FIT = 1.25;
const PADDING = 24;
const CENTRED = { block: "center", inline: "center", container: "nearest" };

function asButton(target, label, press) {
  for (const [name, value] of Object.entries({ role: "button", tabindex: 0, "aria-label": label })) {
    target.setAttribute(name, value);
  }
  target.onclick = press;
  target.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    press();
  };
}

function scrollByDragging(view) {
  let dragged = 0;
  view.onpointerdown = () => (dragged = 0);
  view.onpointermove = ({ buttons, pointerType, pointerId, movementX, movementY }) => {
    if (buttons !== 1 || pointerType !== "mouse") return;
    view.scrollBy(-movementX, -movementY);
    dragged += Math.hypot(movementX, movementY);
    // With the pointer captured, letting go is no click on the box under it.
    if (dragged > 5) view.setPointerCapture(pointerId);
  };
}

export class Diagram {
  #view = byId("diagram");
  #drawing = {};
  /** The folds that the user has chosen. Until then, the server chooses what fits. */
  #folded = null;
  #updates = [];
  #parts = {};
  #scale = null;
  #selected = null;
  #open;

  constructor(open) {
    this.#open = open;
    new ResizeObserver(() => this.#resize()).observe(byId("diagram-pane"));
    onZoom(byId("diagram-pane"), (factor) => {
      this.#scale = factor ? Math.min(Math.max((this.#scale ?? this.#readable()) * factor, 0.1), 4) : this.#fitted();
      this.#resize();
    });
    scrollByDragging(this.#view);
  }

  async load() {
    const [pane, folded] = [byId("diagram-pane"), this.#folded];
    if (!pane.offsetParent) return;
    pane.style.removeProperty("--wanted");
    const room = [this.#view.clientWidth - PADDING, this.#view.clientHeight - PADDING];
    const drawing = await ask("diagram", { folded, room });
    if (!drawing.svg) return;
    this.#drawing = drawing;
    const byHeight = Math.min(Math.max(room[1] / drawing.height, SMALLEST_FIT), 1);
    pane.style.setProperty("--wanted", `${drawing.width * byHeight + 2 * PADDING}px`);
    // The server has escaped all text in it.
    this.#view.innerHTML = drawing.svg;
    this.#scale = null;
    this.#resize();
    this.#view.querySelector(".card")?.scrollIntoView(CENTRED);
    const all = (selector) => [...this.#view.querySelectorAll(selector)];
    this.#updates = [
      ...all("[data-box]").map((group) => this.#prepare(group, drawing.boxes[group.dataset.box])),
      ...all("[data-wire]").map((group) => liveWire(group, drawing.wires[group.dataset.wire])),
    ];
    this.select(this.#selected);
    this.show(this.#parts);
  }

  /** Whether all of it is in view. */
  get fits() {
    return !(this.#fitted() < SMALLEST_FIT - 0.05);
  }

  show(parts) {
    this.#parts = parts;
    const statuses = new Map(Object.entries(parts));
    for (const update of this.#updates) update(statuses);
  }

  select(part) {
    this.#selected = part;
    for (const group of this.#view.querySelectorAll("[data-box]")) {
      group.classList.toggle("selected", this.#drawing.boxes[group.dataset.box].paths.includes(part?.path));
    }
  }

  #prepare(group, box) {
    const [path] = box.paths;
    if (path !== undefined) asButton(group, box.label, () => this.#open({ path, withLanes: box.paths.length > 1 }));
    if (group.dataset.fold) group.after(this.#foldButton(group, box));
    return liveBox(group, box);
  }

  #foldButton(group, box) {
    const { fold } = group.dataset;
    const isFolded = this.#drawing.folded.includes(fold);
    const corner = `${group.getAttribute("transform")} translate(${group.querySelector(".body").width.baseVal.value - 1} 1)`;
    const button = svgElement(
      "g",
      { class: "fold", transform: corner, "data-folds": fold },
      svgElement("title", {}, isFolded ? "Unfold" : "Fold"),
      svgElement("circle", { r: 8 }),
      svgElement("path", { d: isFolded ? "M-4 0h8M0-4v8" : "M-4 0h8" }),
    );
    asButton(button, `${isFolded ? "Unfold" : "Fold"} ${box.label}`, async () => {
      const others = this.#drawing.folded.filter((each) => each !== fold);
      this.#folded = isFolded ? others : [...others, fold];
      await this.load();
      const successor = [...this.#view.querySelectorAll(".fold")].find((each) => each.dataset.folds === fold);
      successor?.focus();
      successor?.scrollIntoView(CENTRED);
    });
    return button;
  }

  #fitted() {
    const { width, height } = this.#drawing;
    const { offsetWidth, offsetHeight } = this.#view;
    return Math.min((offsetWidth - PADDING) / width, (offsetHeight - PADDING) / height, LARGEST_FIT);
  }

  #readable() {
    return Math.max(this.#fitted(), SMALLEST_FIT);
  }

  #resize() {
    this.#view.firstElementChild?.style.setProperty("width", `${this.#drawing.width * (this.#scale ?? this.#readable())}px`);
  }
}
