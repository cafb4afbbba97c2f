// How markers look. Names differ by outline as well as by colour.

const ring = (corners, inner = 1) =>
  Array.from({ length: corners }, (_, corner) => {
    const [angle, radius] = [(2 * Math.PI * corner) / corners, corner % 2 ? inner : 1];
    return [radius * Math.sin(angle), -radius * Math.cos(angle)];
  });
const mirrored = (half) => [...half, ...half.map(([x, y]) => [x, -y]).reverse()];

// Arrows point along x. Each further name with the same shape takes the next outline.
const OUTLINES = {
  arrow: [
    mirrored([[1.25, 0], [-0.95, 0.85], [-0.5, 0]]),
    mirrored([[1.25, 0], [0.5, 0.6], [-1.1, 0.6]]),
    mirrored([[1.2, 0], [0.1, 0.95], [0.1, 0.4], [-1.1, 0.4]]),
    mirrored([[1.1, 0], [0.1, 0.9], [-1, 0.9], [0, 0]]),
  ],
  square: [mirrored([[0.65, 0.65], [-0.65, 0.65]]), mirrored([[0.95, 0.45], [-0.95, 0.45]]), mirrored([[0.45, 0.95], [-0.45, 0.95]])],
  house: [[[0, -1.4], [1.2, -0.3], [1.2, 1.1], [-1.2, 1.1], [-1.2, -0.3]], [[-0.7, -1.1], [0.7, -1.1], [1.3, 1], [-1.3, 1]]],
  diamond: [ring(4), ring(10, 0.5), ring(3), ring(8, 0.4)],
  circle: [ring(14).map(([x, y]) => [0.8 * x, 0.8 * y]), ring(6), ring(5)],
  cross: [mirrored([[0.45, 0], [1, 0.55], [0.55, 1], [0, 0.45], [-0.55, 1], [-1, 0.55], [-0.45, 0]])],
};
// Each has a contrast of at least 3 to 1 on both the light and the dark page.
const COLOURS = ["#2f7fc1", "#1f9479", "#b25fb0", "#d1700f", "#8a8a2a", "#d0526b"];

/** Gives each style of a run its outline and colour, and keeps them. */
export class Wardrobe {
  styles = new Map();
  #names = [];
  #namesByShape = new Map();

  dress(style) {
    const key = JSON.stringify(style);
    if (!this.styles.has(key)) {
      const shape = Object.hasOwn(OUTLINES, style.shape) ? style.shape : "circle";
      if (!this.#namesByShape.has(shape)) this.#namesByShape.set(shape, []);
      const pick = (options, names) => {
        if (!names.includes(style.name)) names.push(style.name);
        return options[names.indexOf(style.name) % options.length];
      };
      const outline = pick(OUTLINES[shape], this.#namesByShape.get(shape));
      this.styles.set(key, { ...style, outline, colour: pick(COLOURS, this.#names), turns: shape === "arrow", markers: [] });
    }
    return this.styles.get(key);
  }
}
