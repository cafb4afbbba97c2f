// Making and changing elements. Text always goes in as text.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function svgElement(tag, attributes = {}, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** Leaves text that is the same alone, so that it stays selected and is not read out again. */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

export function showText(target, text) {
  setText(target, text ?? "");
  target.hidden = !text;
}

export function onZoom(pane, zoom) {
  for (const button of pane.querySelectorAll("[data-zoom]")) button.onclick = () => zoom(Number(button.dataset.zoom));
}

export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);

const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const small = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
export const spelled = (number) => (Math.abs(number) >= 100 ? whole : small).format(number);
