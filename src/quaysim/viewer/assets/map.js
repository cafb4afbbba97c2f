// The map: a pile of canvases, each drawn again only when it must be.

import { Camera } from "./camera.js";
import { byId, onZoom } from "./dom.js";
import { Inspector } from "./inspector.js";
import { showLegend } from "./legend.js";
import { Markers } from "./markers.js";
import { drawHoldUps, drawRoads, showScale, usualEdge } from "./roads.js";
import { ask } from "./server.js";
import { Site } from "./site.js";

// More roads than this are drawn only once the view has come to rest. Until then, their picture is stretched.
const MOST_EDGES_AT_ONCE = 4000;
const REST_MILLISECONDS = 120;
const HALF_A_VEHICLE_IN_METRES = 6;

export class RoadMap {
  #scene = {
    camera: new Camera(byId("map"), () => this.#moved()),
    map: null,
    markers: new Markers(),
    site: new Site(),
    holdUps: null,
    cards: new Map(),
  };
  #inspector;
  #count = 0;
  #drawnWith = null;
  #resting;
  #stale = new Set();

  constructor(asked, openFigures) {
    const changed = () => {
      this.#redraw("markers");
      asked();
    };
    this.#inspector = new Inspector(this.#scene, changed, openFigures);
    onZoom(byId("map-pane"), (factor) => this.#scene.camera.zoom(factor));
    matchMedia("(prefers-color-scheme: dark)").onchange = () => this.#moved();
  }

  /** Its width over its height. */
  get shape() {
    const { map } = this.#scene;
    return map && map.size[0] / (map.size[1] || 1);
  }

  get isSite() {
    return Boolean(this.#scene.map?.site);
  }

  get questions() {
    return this.#inspector.questions;
  }

  reset() {
    Object.assign(this.#scene, { map: null, markers: new Markers() });
    this.#drawnWith = null;
    this.#inspector.choose(null);
  }

  async show(frame) {
    const scene = this.#scene;
    const { version, ids, holdUps, glyphs, cards } = frame.map;
    if (version !== scene.map?.version) {
      const map = await ask("map");
      if (!map.nodes) return;
      scene.map = { ...map, usualEdge: usualEdge(map) };
      scene.site.adopt(map.site, () => this.#redraw("site"));
      this.#drawnWith = null;
      scene.camera.cover(map.size);
      this.#moved();
      // The roads have changed again since this frame was made.
      if (version !== map.version) return;
    }
    scene.markers.update(frame);
    this.#count = ids.length;
    if (scene.site.update(glyphs)) this.#redraw("site");
    if (JSON.stringify(holdUps) !== JSON.stringify(scene.holdUps)) this.#redraw("hold-ups");
    Object.assign(scene, { holdUps, cards: new Map(Object.entries(cards)) });
    showLegend(scene);
    this.#inspector.show();
    this.#redraw("markers");
  }

  #moved() {
    const { map, camera } = this.#scene;
    if (!map) return;
    clearTimeout(this.#resting);
    if (this.#drawnWith && map.edges.length > 2 * MOST_EDGES_AT_ONCE) {
      const factor = camera.scale / this.#drawnWith.scale;
      const [across, down] = [camera.left - this.#drawnWith.left * factor, camera.bottom - this.#drawnWith.bottom * factor];
      byId("roads").style.transform = `translate(${across}px, ${down}px) scale(${factor})`;
      this.#resting = setTimeout(() => this.#redraw("roads"), REST_MILLISECONDS);
    } else {
      this.#redraw("roads");
    }
    showScale(camera, map);
    for (const layer of ["site", "hold-ups", "markers"]) this.#redraw(layer);
  }

  #redraw(layer) {
    if (!this.#stale.size) requestAnimationFrame(() => this.#draw());
    this.#stale.add(layer);
  }

  #draw() {
    const [stale, { camera, map, site, markers, holdUps }] = [this.#stale, this.#scene];
    this.#stale = new Set();
    if (!map || !camera.width) return;
    byId("ground").hidden = byId("raised").hidden = !site.isDrawn;
    if (stale.has("site") && site.isDrawn) {
      site.drawGround(camera.clear(byId("ground")), camera);
      site.drawRaised(camera.clear(byId("raised")), camera);
    }
    if (stale.has("roads")) {
      drawRoads(camera.clear(byId("roads")), camera, map);
      byId("roads").style.transform = "";
      this.#drawnWith = { ...camera };
    }
    byId("hold-ups").hidden = !holdUps;
    if (stale.has("hold-ups") && holdUps) drawHoldUps(camera.clear(byId("hold-ups")), camera, map, holdUps);
    const context = camera.clear(byId("markers"));
    if (markers.draw(context, camera, this.#radius())) this.#redraw("markers");
    this.#inspector.draw(context);
  }

  /** Markers shrink in a crowd, and among short roads. On a site plan they are about as large as a vehicle. */
  #radius() {
    const { map, camera } = this.#scene;
    const toScale = map.site ? Math.max((HALF_A_VEHICLE_IN_METRES * camera.scale) / map.site.cell, 4) : Infinity;
    const side = Math.max(...map.size) * camera.scale;
    const byRoads = Math.max((map.usualEdge * camera.scale) / 3.5 || Infinity, 5);
    return Math.min(Math.max(side / Math.sqrt(this.#count + 1) / 6, 3.5), byRoads, toScale, 8);
  }
}
