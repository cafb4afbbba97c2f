// The scenario's parameters, from which it is started again.

import { byId, element, showText } from "./dom.js";
import { ask } from "./server.js";

const LONGEST_BESIDE_OTHERS = 9;

function field({ name, text, choices = [], isFixed = false, hint = "" }) {
  const options = [...new Set([...choices, text])].map((choice) => element("option", { value: choice }, choice));
  const input = choices.length ? element("select", {}, ...options) : element("input", { placeholder: hint });
  Object.assign(input, { value: text, disabled: isFixed, spellcheck: false });
  const isWide = text.length > LONGEST_BESIDE_OTHERS;
  const title = isFixed ? "This cannot be set here" : "";
  return { name, text, input, label: element("label", { className: isWide ? "wide" : "", title }, name, input) };
}

export class SettingsForm {
  #fields = [];
  #isBuilding = false;

  constructor(tell, restarted) {
    byId("settings").oninput = () => this.#showChanges();
    byId("settings").onsubmit = async (event) => {
      event.preventDefault();
      if (this.#isBuilding) return;
      const [seed, until] = this.#fields.slice(-2).map(({ input }) => input.value);
      const open = this.#fields.slice(0, -2).filter(({ input }) => !input.disabled);
      const parameters = Object.fromEntries(open.map(({ name, input }) => [name, input.value]));
      this.#isBuilding = true;
      const { refusal, fields = [], isBusy } = await tell("restart", { parameters, seed, until });
      this.#isBuilding = false;
      showText(byId("mistake"), isBusy ? "The model is busy. Try again." : refusal);
      for (const { name, input } of this.#fields) input.ariaInvalid = fields.includes(name);
      if (!refusal && !isBusy) restarted();
    };
  }

  set isUsable(isUsable) {
    byId("restart").disabled = !isUsable;
  }

  async load() {
    const settings = await ask("settings");
    if (settings.refusal) return;
    document.title = `${settings.name} - quaysim`;
    byId("name").textContent = byId("name").title = settings.name;
    const focused = this.#fields.findIndex(({ input }) => input === document.activeElement);
    // A recording has no end to set, and nothing else either.
    const isFixed = settings.until === undefined;
    const end = isFixed ? [] : [{ name: "Ends at", text: settings.until, hint: "the end" }];
    this.#fields = [...settings.parameters, { name: "Seed", text: settings.seed, isFixed }, ...end].map(field);
    byId("fields").replaceChildren(...this.#fields.map(({ label }) => label));
    this.#fields[focused]?.input.focus();
    this.#showChanges();
  }

  #showChanges() {
    const changed = this.#fields.filter(({ input, text }) => input.value !== text);
    for (const each of this.#fields) each.input.classList.toggle("changed", changed.includes(each));
    byId("restart").classList.toggle("primary", changed.length > 0);
    const running = changed.map(({ name, text }) => `${name} = ${text || "none"}`).join(", ");
    showText(byId("unapplied"), running && `Not applied until Restart. This run has ${running}.`);
  }
}
