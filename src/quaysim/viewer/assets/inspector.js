// Asking about what is on the map: a card for what the pointer is on, and one for what was clicked.

import { byId, colour, element, setText, spelled } from "./dom.js";
import { edgeAt, edgeName, traceEdge } from "./roads.js";

const MOST_PLACES = 6;
const DRAG_PIXELS = 5;

function fill(holder, { name, lines }) {
  const contents = JSON.stringify([name, lines]);
  if (holder.shows === contents) return;
  holder.shows = contents;
  setText(holder.querySelector("strong"), name);
  holder.querySelector("dl").replaceChildren(...lines.flatMap(([term, text]) => [element("dt", {}, term), element("dd", {}, text)]));
}

/** A thing is `{ marker: id }`, `{ glyph: key }` or `{ edge: [row, row] }`. */
export class Inspector {
  #scene;
  #changed;
  #pointer = null;
  #hovered = null;
  #chosen = null;
  #isFollowing = false;
  #placesShown = "";

  /** `scene` has the camera, the map, the markers, the site, the hold-ups and the markers' cards. */
  constructor(scene, changed, openFigures) {
    this.#scene = scene;
    this.#changed = changed;
    const view = byId("map");
    let pressedAt;
    const at = ({ clientX, clientY }) => [clientX - view.getBoundingClientRect().left, clientY - view.getBoundingClientRect().top];
    view.addEventListener("pointerdown", (event) => (pressedAt = at(event)));
    view.addEventListener("pointerleave", () => this.#point(null));
    view.addEventListener("pointermove", (event) => {
      this.#point(event.buttons ? null : at(event));
      if (event.buttons && this.#isFollowing && (event.movementX || event.movementY)) this.#follow(false);
    });
    view.addEventListener("click", (event) => {
      const [x, y] = at(event);
      if (Math.hypot(x - pressedAt[0], y - pressedAt[1]) < DRAG_PIXELS) this.choose(this.#thingAt(x, y));
    });
    byId("follow").onclick = () => this.#follow(!this.#isFollowing);
    byId("its-figures").onclick = () => openFigures({ path: this.#found(this.#chosen).path, withLanes: false });
    byId("dismiss").onclick = () => this.choose(null);
    document.addEventListener("keydown", ({ key }) => key === "Escape" && this.choose(null));
  }

  /** The markers whose cards the next frame should have. */
  get questions() {
    const asked = Object.entries({ hovered: this.#hovered?.marker, chosen: this.#chosen?.marker });
    return Object.fromEntries(asked.filter(([, id]) => id !== undefined));
  }

  choose(thing) {
    this.#chosen = thing;
    this.#follow(false);
    this.show();
  }

  show() {
    const hovered = this.#pointer && this.#thingAt(...this.#pointer);
    const isNew = JSON.stringify(hovered) !== JSON.stringify(this.#hovered);
    this.#hovered = hovered;
    this.#showTip();
    this.#showChosen();
    this.#showPlaces();
    if (isNew) this.#changed();
  }

  /** Marks what is chosen, and keeps what is followed in view. */
  draw(context) {
    const { camera, site, map } = this.#scene;
    const found = this.#found(this.#chosen);
    if (!found) return;
    Object.assign(context, { strokeStyle: colour("accent"), lineWidth: found.glyph ? 5 : 2.5 });
    context.beginPath();
    if (found.glyph) site.outline(context, camera, found.glyph);
    else if (this.#chosen.edge) traceEdge(context, camera, map.nodes, ...this.#chosen.edge);
    else context.arc(camera.x(found.place.x), camera.y(found.place.y), 13, 0, 2 * Math.PI);
    context.stroke();
    if (this.#isFollowing) camera.keepInView(found.place);
  }

  #point(pointer) {
    this.#pointer = pointer;
    this.show();
  }

  #follow(isFollowing) {
    byId("follow").ariaPressed = this.#isFollowing = isFollowing;
    if (isFollowing) this.#scene.camera.closeIn(this.#found(this.#chosen).place);
    this.#changed();
  }

  #thingAt(x, y) {
    const { camera, site, markers, map } = this.#scene;
    const searches = [
      ["marker", () => markers.idAt(camera, x, y)],
      ["glyph", () => site.keyAt(camera, x, y, true)],
      ["edge", () => edgeAt(camera, map, x, y)],
      ["glyph", () => site.keyAt(camera, x, y, false)],
    ];
    for (const [kind, search] of map ? searches : []) {
      const key = search();
      if (key !== undefined) return { [kind]: key };
    }
    return null;
  }

  /** Its card and its place, or nothing if it is not on the map now. */
  #found(thing) {
    const { site, markers, map, cards, holdUps } = this.#scene;
    if (!thing || !map) return null;
    if (thing.edge) {
      const [a, b] = thing.edge;
      const [x, y, toX, toY] = [2 * a, 2 * a + 1, 2 * b, 2 * b + 1].map((index) => map.nodes[index]);
      const held = (holdUps?.edges ?? []).filter(([from, to]) => (from === a && to === b) || (from === b && to === a));
      const lines = map.cell ? [["length", `${spelled(Math.hypot(toX - x, toY - y) * map.cell)} ${map.unit}`]] : [];
      if (holdUps && !held.length) lines.push([holdUps.name, "none"]);
      lines.push(...held.map(([from, to, amount]) => [holdUps.name, `${spelled(amount)} towards ${map.labels[to]}`]));
      return { card: { name: edgeName(map, a, b), lines }, place: { x: (x + toX) / 2, y: (y + toY) / 2 } };
    }
    const [glyph, marker] = [site.glyphs.get(thing.glyph), markers.get(thing.marker)];
    if (glyph) return { card: glyph.card, place: site.placeOf(glyph), path: glyph.path, glyph };
    return marker && { card: cards.get(String(thing.marker)), place: marker };
  }

  #showTip() {
    const [tip, card] = [byId("tip"), this.#found(this.#hovered)?.card];
    byId("map").classList.toggle("asking", Boolean(this.#hovered));
    tip.hidden = !card || JSON.stringify(this.#hovered) === JSON.stringify(this.#chosen);
    if (tip.hidden) return;
    fill(tip, card);
    const [[x, y], { width, height }] = [this.#pointer, this.#scene.camera];
    tip.style.left = `${x + 14 + tip.offsetWidth < width ? x + 14 : Math.max(x - 14 - tip.offsetWidth, 0)}px`;
    tip.style.top = `${Math.max(Math.min(y + 14, height - tip.offsetHeight), 0)}px`;
  }

  #showChosen() {
    const [holder, found] = [byId("chosen"), this.#found(this.#chosen)];
    // A marker's card comes with the next frame.
    holder.hidden = !this.#chosen || Boolean(found && !found.card);
    if (holder.hidden) return;
    fill(holder, found?.card ?? { name: holder.querySelector("strong").textContent, lines: [["state", "not on the map now"]] });
    byId("follow").hidden = !found || Boolean(this.#chosen.edge);
    byId("its-figures").hidden = !found?.path;
  }

  #showPlaces() {
    const { map, holdUps } = this.#scene;
    const worst = map && holdUps ? holdUps.edges.toSorted((a, b) => b[2] - a[2]).slice(0, MOST_PLACES) : [];
    byId("congestion").hidden = !worst.length;
    if (!worst.length) return;
    setText(byId("held-up-heading"), holdUps.name);
    const body = byId("places").tBodies[0];
    const places = JSON.stringify([map.version, worst.map(([a, b]) => [a, b])]);
    if (places !== this.#placesShown) body.replaceChildren(...worst.map(([a, b]) => this.#placeRow(a, b)));
    this.#placesShown = places;
    worst.forEach(([, , amount], row) => setText(body.rows[row].cells[1], spelled(amount)));
  }

  #placeRow(a, b) {
    const onclick = () => {
      this.choose({ edge: [a, b] });
      this.#scene.camera.keepInView(this.#found(this.#chosen).place);
    };
    const heading = element("th", { scope: "row" }, element("button", { onclick }, edgeName(this.#scene.map, a, b)));
    return element("tr", {}, heading, element("td"));
  }
}
