// The scenario's parameters, from which it is started again.

import { ask } from "./api.js";
import { byId, element, showText } from "./dom.js";

const LONGEST_BESIDE_OTHERS = 9;

function field({ name, text, choices = [], isFixed = false, hint = "" }) {
  const options = [...new Set([...choices, text])].map((choice) => element("option", { value: choice }, choice));
  const input = choices.length ? element("select", {}, ...options) : element("input", { placeholder: hint });
  Object.assign(input, { value: text, disabled: isFixed, spellcheck: false });
  const isWide = text.length > LONGEST_BESIDE_OTHERS;
  const title = isFixed ? "Only the model's own code can set this" : "";
  return { name, input, label: element("label", { className: isWide ? "wide" : "", title }, name, input) };
}

export class SettingsForm {
  #parameters = [];
  #seed;
  #until;

  constructor(restarted) {
    byId("settings").onsubmit = async (event) => {
      event.preventDefault();
      const open = this.#parameters.filter(({ input }) => !input.disabled);
      const { refusal } = await ask("restart", {
        parameters: Object.fromEntries(open.map(({ name, input }) => [name, input.value])),
        seed: this.#seed.input.value,
        until: this.#until.input.value,
      });
      showText(byId("mistake"), refusal);
      if (!refusal) restarted();
    };
  }

  async load() {
    const settings = await ask("settings");
    if (settings.refusal) return;
    document.title = `${settings.name} - quaysim`;
    byId("name").textContent = byId("name").title = settings.name;
    const inputs = () => [...byId("fields").querySelectorAll("input, select")];
    const focused = inputs().indexOf(document.activeElement);
    this.#parameters = settings.parameters.map(field);
    this.#seed = field({ name: "Seed", text: settings.seed });
    this.#until = field({ name: "Ends at", text: settings.until, hint: "the end" });
    byId("fields").replaceChildren(...[...this.#parameters, this.#seed, this.#until].map(({ label }) => label));
    inputs()[focused]?.focus();
  }
}
