// The site plan. The server has made its glyphs, in metres.

import { colour } from "./dom.js";

const NEAR_PIXELS = 5;

export class Site {
  glyphs = new Map();
  #frame = null;
  #images = [];
  #paths = new Map();
  #spelled = "";
  #ruler = document.createElement("canvas").getContext("2d");

  /** `frame` ties metres to the map's own units, and is null if there is no plan. */
  adopt(frame, loaded) {
    this.#frame = frame;
    this.#images = (frame?.images ?? []).map(([src, ...place]) => [Object.assign(new Image(), { src, onload: loaded }), ...place]);
  }

  get isDrawn() {
    return Boolean(this.#frame);
  }

  /** True if anything has changed. */
  update(glyphs) {
    const [before, kept] = [this.#spelled, this.#paths];
    this.#spelled = JSON.stringify(glyphs);
    if (this.#spelled === before) return false;
    this.glyphs = new Map(Object.entries(glyphs));
    const outlines = [...this.glyphs.values()].flatMap(({ strokes }) => strokes.map(([d]) => d));
    this.#paths = new Map(outlines.map((d) => [d, kept.get(d) ?? new Path2D(d)]));
    return true;
  }

  /** The place of a glyph in the map's units. */
  placeOf({ pose, labels }) {
    const { origin, cell } = this.#frame;
    const [x, y] = pose[0] || pose[1] || !labels.length ? pose : labels[0].slice(1);
    return { x: (x - origin[0]) / cell, y: (y - origin[1]) / cell };
  }

  drawGround(context, camera) {
    context.fillStyle = colour("site-land");
    context.fillRect(0, 0, camera.width, camera.height);
    for (const [image, at, width, height] of this.#images) {
      const [x, y] = this.#pixel(camera, ...at);
      const scale = this.#scale(camera);
      if (image.complete) context.drawImage(image, x, y - height * scale, width * scale, height * scale);
    }
    this.#drawGlyphs(context, camera, false);
  }

  drawRaised(context, camera) {
    this.#drawGlyphs(context, camera, true);
    const [font, surface, inks] = [colour("font"), colour("surface"), [colour("text"), colour("muted")]];
    Object.assign(context, { textAlign: "center", lineWidth: 3, strokeStyle: `${surface}cc` });
    for (const [texts, x, y, room, [east, north], isMinor] of [...this.glyphs.values()].flatMap(({ labels }) => labels)) {
      context.font = `${isMinor ? 400 : 600} 11px ${font}`;
      const text = texts.find((each) => context.measureText(each).width <= room * this.#scale(camera));
      if (!text) continue;
      const [across, down] = this.#pixel(camera, x, y);
      const at = [across + east * (context.measureText(text).width / 2 + 4), down - 9 * north + 4];
      if (!isMinor || this.#images.length) context.strokeText(text, ...at);
      context.fillStyle = inks[Number(isMinor)];
      context.fillText(text, ...at);
    }
  }

  outline(context, camera, glyph) {
    if (glyph.strokes.length) this.#inPose(context, camera, glyph, (scale) => {
      context.lineWidth /= scale;
      context.stroke(this.#paths.get(glyph.strokes[0][0]));
    });
  }

  /** The key of the topmost glyph with a name at a pixel. */
  keyAt(camera, x, y, isRaised) {
    const ruler = this.#ruler;
    const isThere = (glyph) => this.#inPose(ruler, camera, glyph, (scale) => {
      const outline = this.#paths.get(glyph.strokes[0][0]);
      ruler.lineWidth = NEAR_PIXELS / scale;
      return ruler.isPointInPath(outline, x, y) || ruler.isPointInStroke(outline, x, y);
    });
    return [...this.glyphs].findLast(([, glyph]) => glyph.card && glyph.isRaised === isRaised && isThere(glyph))?.[0];
  }

  #drawGlyphs(context, camera, isRaised) {
    const inks = {};
    context.lineJoin = "round";
    for (const glyph of this.glyphs.values()) {
      if (glyph.isRaised === isRaised) this.#inPose(context, camera, glyph, (scale) => {
        for (const [d, ink, width, opacity, isDashed] of glyph.strokes) {
          context.fillStyle = context.strokeStyle = inks[ink] ??= colour(`site-${ink}`);
          context.globalAlpha = opacity;
          context.lineWidth = width / scale;
          context.setLineDash(isDashed ? [5 / scale, 4 / scale] : []);
          if (width) context.stroke(this.#paths.get(d));
          else context.fill(this.#paths.get(d));
        }
      });
    }
  }

  #inPose(context, camera, { pose: [x, y, angle] }, work) {
    const scale = this.#scale(camera);
    context.save();
    context.translate(...this.#pixel(camera, x, y));
    context.scale(scale, -scale);
    context.rotate((angle * Math.PI) / 180);
    const answer = work(scale);
    context.restore();
    return answer;
  }

  /** Pixels in a metre. */
  #scale(camera) {
    return camera.scale / this.#frame.cell;
  }

  #pixel(camera, x, y) {
    const { origin, cell } = this.#frame;
    return [camera.x((x - origin[0]) / cell), camera.y((y - origin[1]) / cell)];
  }
}
