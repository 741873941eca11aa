// The sequence diagram: a row for each step, a lane for each party, and an arrow for each message.

const rowHeight = 30;
const lanesWidth = 400;
const firstLane = 262;

class Lanes {
  /**
   * @param {Trace} trace
   * @param {(index: number) => void} select
   */
  constructor(trace, select) {
    this.trace = trace;
    this.brokers = trace.steps[0].state.brokers.length;
    const width = this.x(trace.controllerLane) + 44;
    const height = (trace.steps.length + 0.5) * rowHeight;

    this.rows = trace.steps.map((step, index) => this.row(step, index, width));
    this.rows.forEach((row, index) => row.addEventListener("click", () => select(index)));
    this.arrows = trace.arrows.map((arrow) => this.arrow(arrow));
    const body = svg("svg", { width, height }, ...this.rows, ...this.lifelines(height));
    body.append(...this.arrows, ...this.dots());
    this.element = html("div", "lanes", this.heading(width), body);
  }

  /** @param {number} index */
  show(index) {
    this.rows.forEach((row, at) => row.classList.toggle("current", at === index));
    this.trace.arrows.forEach((arrow, at) => {
      this.arrows[at].classList.toggle("ahead", arrow.arrived > index);
    });
    // Scrolls this pane alone, and allows for its heading.
    const pane = this.element;
    const least = (index + 3) * rowHeight - pane.clientHeight;
    pane.scrollTop = Math.max(least, Math.min(pane.scrollTop, (index - 1) * rowHeight));
  }

  /** @param {number} lane */
  x(lane) {
    return firstLane + lanesWidth * Math.min(lane / (this.brokers + 1), 1);
  }

  /** @param {number} index */
  y(index) {
    return (index + 0.5) * rowHeight;
  }

  /** @param {number} width */
  heading(width) {
    const brokers = Array.from({ length: this.brokers }, (_, index) => `b${index + 1}`);
    const names = ["clients", ...brokers, "controller"].map((name, lane) =>
      svg("text", { x: this.x(lane), y: 20, class: "lane-name" }, name),
    );
    return svg("svg", { width, height: rowHeight, class: "heading" }, ...names);
  }

  /**
   * @param {Step} step
   * @param {number} index
   * @param {number} width
   */
  row(step, index, width) {
    const culprit = this.trace.failed && index === this.trace.steps.length - 1;
    const y = this.y(index) + 4;
    return svg(
      "g",
      { class: `row${culprit ? " culprit" : ""}${step.settling ? " settling" : ""}` },
      svg("rect", { y: index * rowHeight, width, height: rowHeight }),
      svg("text", { x: 34, y, class: "number" }, step.number),
      svg("text", { x: 44, y }, step.text),
      svg("title", {}, step.effects.join("\n")),
    );
  }

  /**
   * A broker's line shows its role from each step on.
   * @param {number} height
   */
  lifelines(height) {
    /** @type {(lane: number, top: number, bottom: number, kind: string) => SVGElement} */
    const line = (lane, top, bottom, kind) =>
      svg("path", { d: `M${this.x(lane)} ${top}V${bottom}`, class: `lifeline ${kind}` });
    const lines = [line(0, 0, height, "none"), line(this.trace.controllerLane, 0, height, "none")];
    for (let lane = 1; lane <= this.brokers; lane++) {
      const kinds = this.trace.steps.map(({ state }) => {
        const broker = state.brokers[lane - 1];
        return broker.status === "stopped" ? "stopped" : broker.role;
      });
      let top = 0;
      kinds.forEach((kind, index) => {
        if (kind === kinds[index + 1]) return;
        const bottom = Math.min(height, this.y(index + 1));
        lines.push(line(lane, top, bottom, kind));
        top = bottom;
      });
    }
    return lines;
  }

  dots() {
    return this.trace.steps.flatMap(({ lane }, index) =>
      lane < 0 ? [] : [svg("circle", { cx: this.x(lane), cy: this.y(index), r: 4, class: "dot" })],
    );
  }

  /** @param {Arrow} arrow */
  arrow(arrow) {
    // A request and its reply in one row must not cover each other.
    const level = arrow.sent === arrow.arrived;
    const shift = level ? (arrow.kind === "reply" ? 3 : -3) : 0;
    const [x1, y1] = [this.x(arrow.from), this.y(arrow.sent) + shift];
    const lost = arrow.kind === "lost";
    const x2 = lost ? (x1 + this.x(arrow.to)) / 2 : this.x(arrow.to);
    const y2 = this.y(arrow.arrived) + shift;
    const degrees = (Math.atan2(y2 - y1, x2 - x1) * 180) / Math.PI;
    // One step sends one message, so labels that stay near their sender seldom collide.
    const along = level ? 0.33 : 0.5 / (arrow.arrived - arrow.sent);
    const label = { x: x1 + (x2 - x1) * along, y: y1 + (y2 - y1) * along + (shift > 0 ? 13 : -4) };
    return svg(
      "g",
      { class: `arrow ${arrow.kind}` },
      svg("path", { d: `M${x1} ${y1}L${x2} ${y2}`, class: "shaft" }),
      svg("path", {
        d: lost ? "M-4 -4L4 4M-4 4L4 -4" : "M-4 0L-12 -3.5V3.5Z",
        transform: `translate(${x2} ${y2}) rotate(${degrees})`,
        class: "head",
      }),
      svg("text", label, arrow.label),
    );
  }
}
