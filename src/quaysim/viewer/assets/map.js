// The map: three canvases, each drawn again only when it must be.

import { ask } from "./api.js";
import { Camera } from "./camera.js";
import { byId, onZoom } from "./dom.js";
import { showLegend } from "./legend.js";
import { Markers } from "./markers.js";
import { drawHoldUps, drawRoads, showScale, usualEdge } from "./roads.js";

// More roads than this are drawn only once the view has come to rest. Until then, their picture is stretched.
const MOST_EDGES_AT_ONCE = 4000;
const REST_MILLISECONDS = 120;

export class RoadMap {
  #map = null;
  #markers = new Markers();
  #count = 0;
  #holdUps = null;
  #camera = new Camera(byId("map"), () => this.#moved());
  #drawnWith = null;
  #resting;
  #stale = new Set();

  constructor() {
    onZoom(byId("map-pane"), (factor) => this.#camera.zoom(factor));
    matchMedia("(prefers-color-scheme: dark)").onchange = () => this.#moved();
  }

  /** Its width over its height. */
  get shape() {
    return this.#map && this.#map.size[0] / (this.#map.size[1] || 1);
  }

  reset() {
    this.#map = this.#drawnWith = null;
    this.#markers = new Markers();
  }

  async show(frame) {
    const { version, ids, holdUps } = frame.map;
    if (version !== this.#map?.version) {
      const map = await ask("map");
      if (!map.nodes) return;
      this.#map = { ...map, usualEdge: usualEdge(map) };
      this.#drawnWith = null;
      this.#camera.cover(map.size);
      this.#moved();
      // The roads have changed again since this frame was made.
      if (version !== map.version) return;
    }
    this.#markers.update(frame);
    this.#count = ids.length;
    if (JSON.stringify(holdUps) !== JSON.stringify(this.#holdUps)) this.#redraw("hold-ups");
    this.#holdUps = holdUps;
    showLegend(this.#markers, holdUps);
    this.#redraw("markers");
  }

  #moved() {
    if (!this.#map) return;
    clearTimeout(this.#resting);
    if (this.#drawnWith && this.#map.edges.length > 2 * MOST_EDGES_AT_ONCE) {
      const { scale, left, bottom } = this.#camera;
      const factor = scale / this.#drawnWith.scale;
      const [across, down] = [left - this.#drawnWith.left * factor, bottom - this.#drawnWith.bottom * factor];
      byId("roads").style.transform = `translate(${across}px, ${down}px) scale(${factor})`;
      this.#resting = setTimeout(() => this.#redraw("roads"), REST_MILLISECONDS);
    } else {
      this.#redraw("roads");
    }
    showScale(this.#camera, this.#map);
    this.#redraw("hold-ups");
    this.#redraw("markers");
  }

  #redraw(layer) {
    if (!this.#stale.size) requestAnimationFrame(() => this.#draw());
    this.#stale.add(layer);
  }

  #draw() {
    const [stale, camera, map] = [this.#stale, this.#camera, this.#map];
    this.#stale = new Set();
    if (!map) return;
    if (stale.has("roads")) {
      drawRoads(camera.clear(byId("roads")), camera, map);
      byId("roads").style.transform = "";
      this.#drawnWith = { ...camera };
    }
    byId("hold-ups").hidden = !this.#holdUps;
    if (stale.has("hold-ups") && this.#holdUps) drawHoldUps(camera.clear(byId("hold-ups")), camera, map, this.#holdUps);
    if (this.#markers.draw(camera.clear(byId("markers")), camera, this.#radius())) this.#redraw("markers");
  }

  /** Markers shrink in a crowd, and among short roads. */
  #radius() {
    const side = Math.max(...this.#map.size) * this.#camera.scale;
    const byRoads = Math.max((this.#map.usualEdge * this.#camera.scale) / 3.5 || Infinity, 5);
    return Math.min(Math.max(side / Math.sqrt(this.#count + 1) / 6, 3.5), byRoads, 8);
  }
}
