// The figures of a check, and the map of where things go unnoticed.
const WEAK = 0.8, BLIND = 0.5;
const BLIND_COLOUR = "#d42a20a8", WEAK_COLOUR = "#f0a00088", UNTRIED_COLOUR = "#7a8290cc";
const percent = (share) => `${Math.round(100 * share)}%`;
const sentence = (text) => text[0].toUpperCase() + text.slice(1) + (text.endsWith(".") ? "" : ".");
const withCode = (text) => text.split("`").map((part, index) => (index % 2 ? element("code", {}, part) : part));
const numberCell = (text, more = "") => element("td", { className: `number ${more}` }, text);

function causeRow([cause, tally]) {
  const faults = Object.entries(data.faults).filter(([, fault]) => fault.cause === cause);
  return element(
    "tr", {},
    element("th", {}, cause),
    numberCell(percent(data.caught[cause]), data.caught[cause] < WEAK ? "warning" : ""),
    numberCell(tally.delay === null ? "" : `${tally.delay.toFixed(2)} s`),
    element(
      "td", {},
      faults.map(([name, fault]) => `${name} ${fault.caught}/${fault.trials}`).join(", ") || data.dead[cause],
    ),
  );
}

const untriedRow = ([cause, reason]) => element(
  "tr", {}, element("th", {}, cause), element("td", { colSpan: 3, className: "hint" }, `Not measured: ${reason}`),
);

function place(share) {
  if (share === null) return element("div", { style: `background: ${UNTRIED_COLOUR}` }, "?");
  const colour = share < BLIND ? BLIND_COLOUR : share < WEAK ? WEAK_COLOUR : "none";
  return element("div", { style: `background: ${colour}` }, percent(share));
}

const findings = [
  ...data.learned.map((name) => ["Left out", `${name}: the model learned from it`]),
  ...Object.entries(data.dead).map(([name, reason]) => ["Dead check", `${name}: ${reason}`]),
  ...Object.entries(data.unlike).map(([name, reason]) => ["Unlike the rest", `${name}: ${reason}`]),
];
byId("summary").append(...data.summary.map((line) => element("p", {}, sentence(line))));
byId("findings").hidden = !findings.length;
byId("finding-rows").append(...findings.map((finding) => factRow(...finding)));
byId("causes").append(...Object.entries(data.causes).map(causeRow), ...Object.entries(data.not_measured).map(untriedRow));
byId("next").append(...data.next.map((step) => element("li", {}, ...withCode(sentence(step)))));

byId("map").style = `aspect-ratio: ${data.aspect}; max-width: ${70 * data.aspect}vh`;
byId("picture").src = data.picture;
byId("ignored").hidden = !data.ignored;
if (data.ignored) byId("ignored").src = data.ignored;
byId("moving").hidden = data.fixed;
byId("places").style.gridTemplateColumns = `repeat(${data.noticed[0].length}, 1fr)`;
byId("places").append(...data.noticed.flat().map(place));
byId("map-key").append(
  keyEntry(BLIND_COLOUR, `blind: under ${percent(BLIND)}`),
  keyEntry(WEAK_COLOUR, `weak: under ${percent(WEAK)}`),
  keyEntry(UNTRIED_COLOUR, "not tried"),
  ...(data.ignored ? [keyEntry("var(--ink)", "ignored")] : []),
);
