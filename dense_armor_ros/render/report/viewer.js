// Shows one moment: its pictures, its state, its scores and its joints.
let shown = -1;  // in data.moments

function figure(caption, source, mask) {
  const image = (properties) => element("img", { loading: "lazy", ...properties });
  const picture = element(
    "div", { className: "picture" },
    source ? image({ src: source, alt: caption }) : element("div", { className: "absent" }, "No picture"),
    source && mask ? image({ src: mask, alt: "The mask", className: "mask" }) : "",
  );
  return element("figure", {}, picture, element("figcaption", {}, caption));
}

const pair = (moment) => element(
  "div", { className: "pair" }, figure("Expected", moment.expected), figure("Seen", moment.seen, moment.mask),
);

function showScores(moment) {
  byId("scores").replaceChildren(...Object.entries({ score: moment.score, ...moment.channels }).map(
    ([name, score]) => element(
      "li", { className: score >= 1 ? "over" : "" }, labelled(`${name} ${scoreText(score)}`, moment.unavailable[name]),
    ),
  ));
  const step = data.t.findIndex((t) => t >= moment.t);
  byId("joint-key").replaceChildren(...jointLines.map(({ joint, color, values }) => Object.assign(
    keyEntry(color, `${joint} ${values[step]?.toFixed(2) ?? "unknown"}`),
    { className: joint === moment.joint ? "blamed" : "" },
  )));
}

function showMoment(index) {
  const moment = data.moments[index];
  if (!moment) return;
  shown = index;
  const state = moment.state === "unjudged" ? "not judged" : moment.state;
  const why = moment.cause ? `, ${labelled(moment.cause, moment.label)}: ${causeText(moment)}` : "";
  byId("moment-title").textContent = `At ${bothTimes(moment.t)}`;
  byId("moment-text").textContent = `${state}${why}. Stamp ${moment.stamp.toFixed(3)}.`;
  byId("moment").replaceChildren(pair(moment));
  showScores(moment);
  moveCursor(moment.t);
}

function showNearest(t) {
  // In a long recording an alarm is narrower than the pointer, so one within three pixels wins.
  const slack = (3 * (view[1] - view[0])) / plotWidth();
  const distances = data.moments.map((moment) => {
    const distance = Math.abs(moment.t - t);
    return moment.cause && distance <= slack ? distance - slack : distance;
  });
  showMoment(distances.indexOf(Math.min(...distances)));
}

// From outside the zoom, a step goes to its first or last moment.
function stepMoment(step) {
  if (inView(cursor)) showMoment(shown + step);
  else if (step > 0) showMoment(data.moments.findIndex((moment) => moment.t >= view[0]));
  else showMoment(data.moments.findLastIndex((moment) => moment.t <= view[1]));
}

function startViewer() {
  const { style, classList } = document.body;
  style.setProperty("--aspect", data.aspect);
  new ResizeObserver(() => style.setProperty("--viewer-height", `${byId("viewer").offsetHeight}px`)).observe(byId("viewer"));
  byId("show-mask").onchange = (event) => classList.toggle("no-mask", !event.target.checked);
}
