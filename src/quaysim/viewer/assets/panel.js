// The figures so far: a line on every part, or all about the one that is open.

import { drawCharts } from "./charts.js";
import { byId, element, setText, showText } from "./dom.js";
import { MOST_WARNINGS, showHeadline } from "./headline.js";
import { repeat } from "./repeat.js";
import { ask } from "./server.js";

const LEAST_WAIT = 1000;

export class Panel {
  #part = null;
  #opener = null;
  #moment = null;
  #shown = null;
  #hasEnded = false;
  #rowsShown = "";
  #selected;
  #refresh = repeat(() => this.#update());

  constructor(selected) {
    this.#selected = selected;
    byId("close").onclick = () => this.open(null);
    document.addEventListener("keydown", ({ key }) => key === "Escape" && this.#part && this.open(null));
  }

  /** Nothing of an earlier run stays. */
  reset() {
    showHeadline();
    byId("warnings").replaceChildren();
    showText(byId("no-figures"), "");
  }

  follow({ run, now, state }) {
    const moment = now === undefined ? null : `${run} ${now} ${state}`;
    const hasChanged = moment !== this.#moment;
    this.#moment = moment;
    byId("overview").hidden = moment === null;
    if (moment === null && this.#part) this.open(null);
    this.#hasEnded = state === "ended";
    if (hasChanged && state !== "playing") this.#refresh();
  }

  open(part) {
    this.#part = part;
    this.#shown = null;
    this.#selected(part);
    byId("general").hidden = Boolean(part);
    byId("details").hidden = !part;
    if (part) {
      this.#opener = document.activeElement;
      this.#showDetails({ label: "", about: "", totals: [], estimates: [], charts: [] });
      if (byId("general").contains(this.#opener)) byId("part").focus();
    } else {
      this.#opener?.focus();
    }
    this.#refresh();
  }

  async #update() {
    await null; // the first call comes before the constructor has run
    const [part, moment, started] = [this.#part, this.#moment, performance.now()];
    if (moment === null || moment === this.#shown) return LEAST_WAIT;
    const figures = await ask("figures", part ?? {});
    const took = performance.now() - started;
    if (figures.isGone) return LEAST_WAIT;
    if (part !== this.#part || figures.isBusy) return 0;
    this.#shown = moment;
    showText(byId("no-figures"), figures.refusal && `The figures cannot be worked out now.\n${figures.refusal}`);
    if (figures.headline) showHeadline(figures.headline);
    if (figures.at) setText(byId("so-far"), `Figures up to ${figures.at}`);
    if (!figures.refusal) await (part ? this.#showDetails(figures) : this.#showOverview(figures));
    // In a large model they are costly, and working them out holds the run up.
    return Math.max(LEAST_WAIT, 10 * took);
  }

  #showOverview({ rows, unit, hidden, warnings, headline }) {
    setText(byId("time-heading"), `mean time\n(${unit})`);
    const body = byId("overview").tBodies[0];
    // The buttons are kept while they can be, as one of them may have the focus.
    const labels = JSON.stringify(rows.map((row) => [row.label, row.path]));
    if (labels !== this.#rowsShown) body.replaceChildren(...rows.map((row) => this.#overviewRow(row)));
    this.#rowsShown = labels;
    rows.forEach(({ entered, time, utilization, value }, index) => {
      const [heading, ...cells] = body.rows[index].cells;
      setText(heading.lastChild, value);
      [entered, time, utilization].forEach((text, column) => setText(cells[column], text));
    });
    const notes = [...(hidden ? [`${hidden} more parts are not listed.`] : []), ...(this.#hasEnded ? warnings : headline.warnings.slice(MOST_WARNINGS))];
    byId("warnings").replaceChildren(...notes.map((note) => element("li", {}, note)));
  }

  #overviewRow({ label, depth, path, withLanes }) {
    const button = element("button", { onclick: () => this.open({ path, withLanes }) }, label);
    const heading = element("th", { scope: "row" }, button, element("span", { className: "value" }));
    heading.style.paddingLeft = `${Math.min(depth, 6) * 12}px`;
    return element("tr", {}, heading, element("td"), element("td"), element("td"));
  }

  #showDetails({ label, about, totals, estimates, charts }) {
    setText(byId("part"), label);
    setText(byId("about"), about);
    byId("totals").replaceChildren(
      ...totals.map(([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value))),
    );
    const row = ([name, ...cells]) =>
      element("tr", {}, element("th", { scope: "row" }, name), ...cells.map((cell) => element("td", {}, cell || "–")));
    byId("estimates").hidden = !estimates.length;
    byId("estimates").tBodies[0].replaceChildren(...estimates.map(row));
    return drawCharts(byId("charts"), charts);
  }
}
