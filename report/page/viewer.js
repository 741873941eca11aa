// Shows the part of the page that the address names, such as #trace-2 or #trace-2/7, and steps
// through a trace.

class Viewer {
  /**
   * @param {HTMLElement} part
   * @param {Trace} trace
   */
  constructor(part, trace) {
    // A step leaves out the brokers that it did not change.
    trace.steps.forEach(({ state }, index) => {
      const earlier = trace.steps[index - 1]?.state.brokers;
      state.brokers = state.brokers.map((broker, at) => broker ?? earlier[at]);
    });
    this.part = part;
    this.trace = trace;
    this.last = trace.steps.length - 1;
    this.index = trace.failed ? this.last : 0;
    this.lanes = new Lanes(trace, (index) => this.show(index));
    this.panel = html("div", "panel");
    this.panel.setAttribute("aria-live", "polite");
    part.append(html("div", "viewer", this.lanes.element, this.panel), this.controls());
  }

  controls() {
    /** @type {(label: string, key: string) => HTMLElement} */
    const button = (label, key) => {
      const element = html("button", "", label);
      element.addEventListener("click", () => this.press(key));
      return element;
    };
    const legend =
      "Arrow keys, Home and End step through. A thick lane leads, a dotted one is down. " +
      "Cells are batches, coloured by epoch; the bar beneath marks what is flushed.";
    return html(
      "footer",
      "",
      button("first", "Home"),
      button("← back", "ArrowLeft"),
      button("next →", "ArrowRight"),
      button("last", "End"),
      html("span", "quiet", legend),
    );
  }

  /**
   * @param {string} key
   * @returns {boolean} whether the key means anything
   */
  press(key) {
    /** @type {Record<string, number | undefined>} */
    const moves = {
      ArrowLeft: -1,
      ArrowUp: -1,
      k: -1,
      ArrowRight: 1,
      ArrowDown: 1,
      j: 1,
      PageUp: -10,
      PageDown: 10,
      Home: -Infinity,
      End: Infinity,
    };
    const move = moves[key];
    if (move !== undefined) this.show(this.index + move);
    return move !== undefined;
  }

  /** @param {number} index */
  show(index) {
    this.index = Math.min(Math.max(index, 0), this.last);
    this.panel.replaceChildren(...stepPanel(this.trace, this.index));
    for (const log of this.panel.querySelectorAll(".log")) log.scrollLeft = log.scrollWidth;
    this.panel.querySelector(".blamed .marked")?.scrollIntoView({ block: "nearest" });
    this.lanes.show(this.index);
    history.replaceState(null, "", `#${this.part.id}/${this.index}`);
  }
}

/** @type {Map<string, Viewer>} */
const viewers = new Map();
/** @type {Viewer | undefined} */
let shown;

function route() {
  const [id, step] = location.hash.slice(1).split("/");
  const parts = [...document.querySelectorAll("main")];
  const part = parts.find((candidate) => candidate.id === id) ?? parts[0];
  for (const candidate of parts) candidate.hidden = candidate !== part;
  const data = part.querySelector("script")?.textContent;
  if (data && !viewers.has(part.id)) viewers.set(part.id, new Viewer(part, JSON.parse(data)));
  shown = viewers.get(part.id);
  shown?.show(/^\d+$/.test(step) ? Number(step) : shown.index);
}

addEventListener("hashchange", route);
addEventListener("keydown", (event) => {
  const modified = event.altKey || event.ctrlKey || event.metaKey;
  if (!modified && shown?.press(event.key)) event.preventDefault();
});
route();
