// Pan and zoom, by pointer and by keyboard. The map's y points up.

const MARGIN = 20;
const KEYS_THAT_PAN = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const KEYS_THAT_ZOOM = { "+": 1.5, "=": 1.5, "-": 1 / 1.5, 0: 0 };

export class Camera {
  /** The pixels in one unit of the map, and where its origin is in the view. */
  scale = 1;
  left = 0;
  bottom = 0;
  width = 0;
  height = 0;
  #size = [1, 1];
  #isFitted = true;
  #moved;

  constructor(view, moved) {
    this.#moved = moved;
    new ResizeObserver(() => this.#resize(view.clientWidth, view.clientHeight)).observe(view);
    view.onpointerdown = (event) => view.setPointerCapture(event.pointerId);
    view.onpointermove = (event) => view.hasPointerCapture(event.pointerId) && this.pan(event.movementX, event.movementY);
    view.addEventListener("wheel", (event) => {
      event.preventDefault();
      const { left, top } = view.getBoundingClientRect();
      const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
      this.zoom(Math.exp(-pixels / 400), event.clientX - left, event.clientY - top);
    }, { passive: false });
    view.onkeydown = (event) => {
      const [direction, factor] = [KEYS_THAT_PAN[event.key], KEYS_THAT_ZOOM[event.key]];
      if (event.ctrlKey || event.metaKey || event.altKey || (!direction && factor === undefined)) return;
      event.preventDefault();
      if (direction) this.pan(60 * direction[0], 60 * direction[1]);
      else this.zoom(factor);
    };
  }

  x(x) {
    return this.left + x * this.scale;
  }

  y(y) {
    return this.bottom - y * this.scale;
  }

  /** A view that the user has moved stays where it is. */
  cover(size) {
    this.#size = size;
    if (this.#isFitted) this.zoom(0);
  }

  pan(across, down) {
    this.left += across;
    this.bottom += down;
    this.#isFitted = false;
    this.#moved();
  }

  /** Goes to a place, near enough for there to be somewhere to follow it. */
  closeIn({ x, y }) {
    if (this.#isFitted) this.zoom(2);
    this.pan(this.width / 2 - this.x(x), this.height / 2 - this.y(y));
  }

  /** The view moves only once the place leaves its middle half, as each move draws all the roads again. */
  keepInView({ x, y }) {
    const [across, down] = [this.width / 2 - this.x(x), this.height / 2 - this.y(y)];
    if (Math.abs(across) > this.width / 4 || Math.abs(down) > this.height / 4) this.pan(across, down);
  }

  /** A factor of 0 fits the whole map in. */
  zoom(factor, x = this.width / 2, y = this.height / 2) {
    const [across, up] = this.#size;
    const room = (pixels) => Math.max(pixels - 2 * MARGIN, 1);
    const fitted = Math.min(room(this.width) / Math.max(across, 1), room(this.height) / Math.max(up, 1));
    this.#isFitted = !factor;
    if (factor) {
      const scale = Math.min(Math.max(this.scale * factor, fitted / 4), fitted * 500);
      this.left = x - ((x - this.left) * scale) / this.scale;
      this.bottom = y - ((y - this.bottom) * scale) / this.scale;
      this.scale = scale;
    } else {
      this.scale = fitted;
      this.left = (this.width - across * fitted) / 2;
      this.bottom = (this.height + up * fitted) / 2;
    }
    this.#moved();
  }

  /** The canvas's context, cleared, with one unit for each pixel of the view. */
  clear(canvas) {
    const [width, height] = [this.width, this.height].map((pixels) => Math.round(pixels * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    const context = canvas.getContext("2d");
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, this.width, this.height);
    return context;
  }

  #resize(width, height) {
    if (!width) return;
    Object.assign(this, { width, height });
    if (this.#isFitted) this.zoom(0);
    else this.#moved();
  }
}
