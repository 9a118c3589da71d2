// Catches and false alarms over the sensitivity, as a chart and as a table.
const points = data.trade_off, causes = Object.keys(data.caught);
const PLOT = { left: 44, right: 470, top: 20, bottom: 190 };
const stepWidth = (PLOT.right - PLOT.left) / points.length;
const xOf = (index) => PLOT.left + stepWidth * (index + 0.5);
const yOf = (share) => PLOT.bottom - share * (PLOT.bottom - PLOT.top);
const meanCaught = (point) => causes.reduce((sum, cause) => sum + point.caught[cause], 0) / causes.length;
const isPresent = (point) => point.sensitivity === data.sensitivity;

function draw(tag, attributes, text = "") {
  const made = document.createElementNS(byId("chart").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  byId("chart").append(made);
}

const mostAlarms = Math.max(5, ...points.map((point) => point.false_alarms));
draw("rect", {
  x: xOf(points.findIndex(isPresent) - 0.5), y: 0, width: stepWidth, height: PLOT.bottom + 20, fill: "#e3edf9",
});
for (const share of [0, 0.5, 1]) {
  draw("line", { x1: PLOT.left, x2: PLOT.right, y1: yOf(share), y2: yOf(share), stroke: "var(--rule)" });
  draw("text", { x: PLOT.left / 2, y: yOf(share) + 4 }, percent(share));
}
points.forEach((point, index) => {
  const top = yOf((0.5 * point.false_alarms) / mostAlarms);
  draw("rect", { x: xOf(index) - 9, y: top, width: 18, height: PLOT.bottom - top, fill: "var(--red)" });
  draw("text", { x: xOf(index), y: top - 4, style: "fill: var(--red)" }, point.false_alarms);
  draw("text", { x: xOf(index), y: PLOT.bottom + 15 }, point.sensitivity);
});
draw("text", { x: (PLOT.left + PLOT.right) / 2, y: PLOT.bottom + 34 }, "sensitivity");
if (causes.length) {
  const corners = points.map((point, index) => [xOf(index), yOf(meanCaught(point))]);
  draw("polyline", { points: corners.join(" "), fill: "none", stroke: "var(--blue)", "stroke-width": 2 });
  for (const [cx, cy] of corners) draw("circle", { cx, cy, r: 3, fill: "var(--blue)" });
}
byId("chart-key").append(
  keyEntry("var(--blue)", "caught, the mean of the causes"),
  keyEntry("var(--red)", `false alarms in ${data.minutes.toFixed(1)} min`),
);

const tradeRow = (name, textOf) => element(
  "tr", {},
  element("th", {}, name),
  ...points.map((point) => numberCell(textOf(point), isPresent(point) ? "present" : "")),
);
byId("trade-off").append(
  tradeRow("sensitivity", (point) => point.sensitivity),
  tradeRow("false alarms", (point) => point.false_alarms),
  ...causes.map((cause) => tradeRow(cause, (point) => percent(point.caught[cause]))),
);
