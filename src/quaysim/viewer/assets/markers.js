// The things on the map, and the messages between them. Between two frames they glide.

import { colour } from "./dom.js";
import { Wardrobe } from "./shapes.js";

// What goes further than this between two frames is put there at once, as its way is anybody's guess.
const LONGEST_GLIDE = 60_000;
const SIGNAL_MILLISECONDS = 700;
const MOST_SIGNALS = 600;
const NEAR_PIXELS = 9;

export class Markers {
  wardrobe = new Wardrobe();
  hasHadSignals = false;
  #byId = new Map();
  #signals = [];
  #isPlaying = false;
  /** The time that is drawn runs from one frame's to the next's while that one is awaited. */
  #glide = { from: 0, to: 0, began: 0, lasts: 100 };

  update({ now, state, map }) {
    const wall = performance.now();
    const { began, lasts, to } = this.#glide;
    const drawn = this.#byId.size ? this.#timeAt(wall) : now;
    const isPlaying = state === "playing";
    if (now !== to || isPlaying) {
      const gap = Math.min(wall - began, 500);
      this.#glide = { from: drawn, to: now, began: wall, lasts: isPlaying ? 0.8 * lasts + 0.2 * 1.3 * gap : 150 };
      if (!isPlaying) this.#signals = [];
    }
    this.#isPlaying = isPlaying;
    this.#place(map, drawn, now);
    this.hasHadSignals ||= map.signals.length > 0;
    const fresh = map.signals.map(([sender, receiver, isLost]) => ({ sender, receiver, isLost, wall }));
    this.#signals = [...this.#signals, ...fresh].slice(-MOST_SIGNALS);
  }

  /** True if it will look different a moment from now. */
  draw(context, camera, radius) {
    const wall = performance.now();
    const time = this.#timeAt(wall);
    for (const marker of this.#byId.values()) moveTo(marker, time);
    this.#drawSignals(context, camera, wall);
    const surface = colour("surface");
    context.lineJoin = "round";
    // Those that move go on top.
    for (const style of [...this.wardrobe.styles.values()].sort((a, b) => a.turns - b.turns)) {
      context.fillStyle = style.isFilled ? style.colour : surface;
      context.strokeStyle = style.isFilled ? surface : style.colour;
      context.lineWidth = style.isFilled ? 1 : 1.5;
      // A filled marker's outline has the page's colour, which would make it look smaller than a hollow one.
      const size = style.isFilled ? radius + 1 : radius;
      for (const marker of style.markers) drawMarker(context, camera, marker, style, size);
    }
    return time < this.#glide.to || (this.#isPlaying && this.#signals.length > 0);
  }

  get(id) {
    return this.#byId.get(id);
  }

  /** The id of the nearest marker that is near a pixel. */
  idAt(camera, x, y) {
    let [nearest, least] = [undefined, NEAR_PIXELS];
    for (const [id, marker] of this.#byId) {
      const distance = Math.hypot(camera.x(marker.x) - x, camera.y(marker.y) - y);
      if (distance <= least) [nearest, least] = [id, distance];
    }
    return nearest;
  }

  #timeAt(wall) {
    const { from, to, began, lasts } = this.#glide;
    return wall >= began + lasts ? to : from + ((to - from) * (wall - began)) / lasts;
  }

  #place({ ids, points, ahead, headings, styles, styleOf }, drawn, now) {
    for (const style of this.wardrobe.styles.values()) style.markers = [];
    const dressed = styles.map((style) => this.wardrobe.dress(style));
    const before = this.#byId;
    this.#byId = new Map();
    ids.forEach((id, row) => {
      const [x, y] = [points[2 * row], points[2 * row + 1]];
      const marker = before.get(id) ?? { x, y, fromX: x, fromY: y, toX: x, toY: y, since: now, due: now, cos: 1, sin: 0 };
      if (x !== marker.toX || y !== marker.toY) aim(marker, x, y, drawn, now, ahead[row]);
      if (headings[row] !== null) [marker.cos, marker.sin] = [Math.cos(headings[row]), -Math.sin(headings[row])];
      this.#byId.set(id, marker);
      dressed[styleOf[row]].markers.push(marker);
    });
  }

  #drawSignals(context, camera, wall) {
    const age = (signal) => (this.#isPlaying ? (wall - signal.wall) / SIGNAL_MILLISECONDS : 0);
    this.#signals = this.#signals.filter((signal) => age(signal) < 1);
    const inks = [colour("outline"), colour("alert")];
    context.lineWidth = this.#signals.length > 50 ? 1 : 1.5;
    for (const signal of this.#signals) {
      const [from, to] = [this.#byId.get(signal.sender), this.#byId.get(signal.receiver)];
      if (!from || !to) continue;
      context.globalAlpha = 1 - age(signal) ** 2;
      context.strokeStyle = inks[Number(signal.isLost)];
      context.setLineDash(signal.isLost ? [3, 4] : []);
      context.beginPath();
      context.moveTo(camera.x(from.x), camera.y(from.y));
      context.lineTo(camera.x(to.x), camera.y(to.y));
      context.stroke();
    }
    context.globalAlpha = 1;
    context.setLineDash([]);
  }
}

function aim(marker, x, y, drawn, now, ahead) {
  moveTo(marker, drawn);
  const way = Math.hypot(x - marker.toX, y - marker.toY);
  const jumps = way > LONGEST_GLIDE && ahead < now - drawn;
  if (!jumps) [marker.cos, marker.sin] = [(x - marker.toX) / way, (marker.toY - y) / way];
  Object.assign(marker, { fromX: jumps ? x : marker.x, fromY: jumps ? y : marker.y, toX: x, toY: y });
  Object.assign(marker, { since: drawn, due: now + ahead });
}

function moveTo(marker, time) {
  const share = time >= marker.due ? 1 : Math.max(time - marker.since, 0) / (marker.due - marker.since || 1);
  marker.x = marker.fromX + (marker.toX - marker.fromX) * share;
  marker.y = marker.fromY + (marker.toY - marker.fromY) * share;
}

function drawMarker(context, camera, marker, { outline, turns }, radius) {
  const [x, y] = [camera.x(marker.x), camera.y(marker.y)];
  if (x < -20 || y < -20 || x > camera.width + 20 || y > camera.height + 20) return;
  const [cos, sin] = turns ? [radius * marker.cos, radius * marker.sin] : [radius, 0];
  context.beginPath();
  for (const [along, aside] of outline) context.lineTo(x + along * cos - aside * sin, y + along * sin + aside * cos);
  context.closePath();
  context.fill();
  context.stroke();
}
