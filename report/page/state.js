// The cluster after one step: the controller's view, and each log as cells coloured by epoch.

const cellWidth = 44;
const offsetsShownMax = 120;
const epochColours = 8;

/** @typedef {{first: number, last: number, marked: number}} Axis */

/**
 * The offsets that all logs are drawn on, with the one that a violation names among them.
 * @param {Broker[]} brokers
 * @param {number} marked
 * @returns {Axis}
 */
function axisOf(brokers, marked) {
  const ends = brokers.flatMap((broker) => [broker.logEnd, broker.highWatermark]);
  const last = Math.max(1, marked + 1, ...ends);
  let first = Math.max(0, last - offsetsShownMax);
  if (marked >= 0) first = Math.min(first, marked);
  return { first, last: Math.min(last, first + offsetsShownMax), marked };
}

/**
 * @param {Broker} broker
 * @param {Axis} axis
 * @param {boolean} blamed whether the violation shows on this broker now
 */
function logPicture(broker, axis, blamed) {
  /** @type {(offset: number) => number} */
  const x = (offset) =>
    6 + (Math.min(Math.max(offset, axis.first), axis.last) - axis.first) * cellWidth;
  /** @type {(from: number, to: number, classes: string) => SVGElement} */
  const box = (from, to, classes) =>
    svg("rect", { x: x(from), y: 15, width: x(to) - x(from), height: 28, rx: 3, class: classes });
  /** @type {(offset: number, label: string, classes: string, y: number) => SVGElement} */
  const marker = (offset, label, classes, y) =>
    svg(
      "g",
      { class: `marker ${classes}` },
      svg("path", { d: `M${x(offset)} ${y < 30 ? 3 : 30}v26` }),
      svg("text", { x: x(offset) + 4, y }, `${label} ${offset}`),
    );

  const picture = svg("svg", { width: x(axis.last) + 70, height: 62 });
  let holdsMarked = false;
  for (const [base, records, epoch, write] of broker.batches) {
    const end = base + records;
    if (end <= axis.first || base >= axis.last) continue;
    const offsets = records === 1 ? `offset ${base}` : `offsets ${base} to ${end - 1}`;
    const middle = (x(base) + x(end)) / 2;
    picture.append(
      svg(
        "g",
        { class: end <= broker.logStart ? "batch trimmed" : "batch" },
        box(base, end, `epoch-${Math.abs(epoch) % epochColours}`),
        svg("text", { x: middle, y: 28 }, `w${write}`),
        svg("text", { x: middle, y: 39, class: "epoch" }, `e${epoch} @${base}`),
        svg("title", {}, `write ${write}, leader epoch ${epoch}, ${offsets}`),
      ),
    );
    holdsMarked ||= base <= axis.marked && axis.marked < end;
  }
  if (holdsMarked) {
    picture.append(box(axis.marked, axis.marked + 1, "marked"));
  } else if (blamed && axis.marked >= 0) {
    picture.append(
      box(axis.marked, axis.marked + 1, "marked missing"),
      svg("text", { x: x(axis.marked + 0.5), y: 33, class: "gone" }, "missing"),
    );
  }
  const flushed = `M${x(broker.logStart)} 47H${x(Math.max(broker.flushed, broker.logStart))}`;
  picture.append(
    svg("path", { d: flushed, class: "flushed" }),
    marker(broker.highWatermark, "HW", "high-watermark", 11),
    marker(broker.logEnd, "LEO", "log-end", 58),
  );
  return picture;
}

/**
 * @param {Broker} broker
 * @param {string[]} marks
 * @param {boolean} long
 */
function brokerCaption(broker, marks, long) {
  if (broker.status === "stopped") return ["down, shown as last seen", ...marks].join(" · ");
  const role = `${broker.role} in epoch ${broker.leaderEpoch}`;
  const words = [broker.role === "none" ? "no role" : role];
  if (broker.role === "leader") words.push(`its ISR ${broker.isr}`);
  if (broker.status !== "serving") words.push(broker.status);
  if (broker.logStart > 0) words.push(`log start ${broker.logStart}`);
  // The markers of a long log may be scrolled out of sight.
  if (long) words.push(`LEO ${broker.logEnd}`, `HW ${broker.highWatermark}`);
  return [...words, `flushed ${broker.flushed}`, ...marks].join(" · ");
}

/** @param {State} state */
function controllerCard(state) {
  /** @type {(label: string, value: string) => HTMLElement} */
  const fact = (label, value) => html("span", "fact", html("span", "quiet", label), ` ${value}`);
  const tone = state.health === "healthy" ? "good" : state.health === "offline" ? "bad" : "warning";
  return html(
    "div",
    "card controller",
    html("div", "", html("b", "", "partition "), html("span", tone, state.health)),
    fact("leader", `${state.leader} in epoch ${state.leaderEpoch}`),
    fact("ISR", state.isr),
    fact("ELR", state.elr),
    fact("out of sync", state.outOfSync),
  );
}

/**
 * @param {Trace} trace
 * @param {number} index of the step
 * @param {State} state the target's or the model's
 */
function statePanel(trace, index, state) {
  const violation = trace.violation;
  // A stopped broker shows nothing, so its log is drawn as it was before.
  const logs = state.brokers.map((broker, at) => {
    for (let earlier = index - 1; broker.status === "stopped" && earlier >= 0; earlier--) {
      broker = trace.steps[earlier].state.brokers[at];
    }
    return broker;
  });
  const axis = axisOf(logs, violation ? violation.offset : -1);
  const cards = state.brokers.map((broker, at) => {
    const blamed = index === trace.steps.length - 1 && violation?.broker === at + 1;
    const caption = brokerCaption(broker, state.marks[at], axis.last > 8);
    return html(
      "div",
      `card broker ${broker.status}${blamed ? " blamed" : ""}`,
      html("div", "", html("b", "", `b${at + 1} `), html("span", "quiet", caption)),
      html("div", "log", logPicture(logs[at], axis, blamed)),
    );
  });
  return html("div", "state", controllerCard(state), ...cards);
}

/**
 * @param {string} classes
 * @param {string[]} heading
 * @param {Difference[]} rows
 */
function differenceTable(classes, heading, rows) {
  /** @type {(tag: string, cells: string[]) => HTMLElement} */
  const line = (tag, cells) => html("tr", "", ...cells.map((cell) => html(tag, "", cell)));
  return html("table", classes, line("th", heading), ...rows.map((row) => line("td", row)));
}

/**
 * Everything beside the lanes.
 * @param {Trace} trace
 * @param {number} index
 */
function stepPanel(trace, index) {
  const step = trace.steps[index];
  const violation = index === trace.steps.length - 1 ? trace.violation : undefined;
  const title = html("h2", "", step.number ? `${step.number}. ${step.text}` : step.text);
  if (step.settling) title.append(html("span", "quiet", " (while settling)"));
  if (violation) title.append(html("span", "bad", ` breaks ${violation.property}`));
  const parts = [title, html("p", "effects", step.effects.join("; "))];

  const state = statePanel(trace, index, step.state);
  if (violation?.model && violation.difference) {
    const heading = ["first difference", "model", "target"];
    const expected = statePanel(trace, index, violation.model);
    const model = html("div", "", html("h3", "", "model"), expected);
    const target = html("div", "", html("h3", "", `target: ${trace.target}`), state);
    parts.push(differenceTable("mismatch", heading, [violation.difference]));
    parts.push(html("div", "sides", model, target));
  } else {
    parts.push(state);
  }
  if (step.changes.length > 0) {
    parts.push(differenceTable("changes", ["changed in this step", "from", "to"], step.changes));
  }
  return parts;
}
