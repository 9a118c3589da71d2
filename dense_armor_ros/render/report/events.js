// The event cards: choosing one, and marking it.
const cards = new Map();  // by event
let chosen = null;

function chooseEvent(event, peak = event.peaks.find((index) => data.moments[index].cause === event.cause)) {
  const margin = Math.max(5, (event.end - event.start) / 2);
  chosen = event;
  cards.forEach((card, each) => card.setAttribute("aria-current", each === event));
  zoom(event.start - margin, event.end + margin);
  showMoment(peak);
}

function stepEvent(step) {
  const event = data.events[data.events.indexOf(chosen) + step];
  if (!event) return;
  chooseEvent(event);
  cards.get(event).querySelector("button").focus({ preventScroll: true });
  cards.get(event).scrollIntoView({ block: "nearest" });
}

function markAndGoOn(label) {
  if (markable.includes(chosen)) setMark(chosen, label);
  stepEvent(1);
}

function markControls(event) {
  const button = (label, words) => element(
    "button",
    { type: "button", className: label, onclick: () => setMark(event, markOf(event) === label ? "" : label) },
    words,
  );
  const name = element("input", { type: "text", placeholder: "or a class", ariaLabel: "Class", maxLength: data.limits.letters });
  name.setAttribute("list", "classes");
  name.onchange = () => {
    const typed = name.value.replace(/[\s\p{Cc}]+/gu, " ").trim();
    const label = [NORMAL, REAL].find((word) => word === typed.toLowerCase()) ?? typed;
    name.setCustomValidity([NORMAL, REAL, ""].includes(label) ? "" : labelProblem(label));
    if (name.reportValidity()) setMark(event, label);
  };
  return element("div", { className: "bar" }, button(NORMAL, "Normal"), button(REAL, "Real"), name);
}

// One cause of an event, with its own peak score and the pictures of that peak.
function causePart(event, peak) {
  const moment = data.moments[peak];
  const name = event.peaks.length > 1 ? `${moment.cause}, ` : "";
  const score = moment.score === null ? "" : `peak score ${scoreText(moment.score)}: `;
  const joint = moment.joint || moment.cause === "joint_mismatch" ? event.joints.join(", ") : "";
  const part = element(
    "div", { className: "cause" },
    element("p", {}, `${name}${score}${causeText({ ...moment, joint })}`),
    moment.seen ? pair(moment) : "",
  );
  part.onclick = (click) => {
    click.stopPropagation();
    chooseEvent(event, peak);
  };
  return part;
}

function eventCard(event) {
  const when = `${bothTimes(event.start)}, for ${(event.end - event.start).toFixed(1)} s`;
  return element(
    "article", { className: `event ${event.state}`, onclick: () => chooseEvent(event) },
    element("h3", {}, element("button", { type: "button" }, labelled(event.cause_text, event.label))),
    element("p", { className: "when hint" }, when),
    ...event.peaks.map((peak) => causePart(event, peak)),
    markable.includes(event) ? markControls(event) : "",
  );
}

function showMarks() {
  for (const event of markable) {
    const card = cards.get(event), mark = markOf(event), name = card.querySelector("input");
    card.dataset.mark = mark;
    for (const label of [NORMAL, REAL]) card.querySelector(`.${label}`).ariaPressed = mark === label;
    name.value = [NORMAL, REAL].includes(mark) ? "" : mark;
  }
  byId("classes").replaceChildren(...classNames().map((value) => element("option", { value })));
  byId("between").checked = marks.between && !byId("between").disabled;
}

function startEvents() {
  const cut = data.events.length < eventCount;
  let words = "Normal is a false alarm, to be learned. Real, or a class, must be caught again. Keys: N, R.";
  if (cut) words = `The ${data.events.length} most severe of ${eventCount}. ${words}`;
  if (!eventCount) words = anyJudged ? "None." : "None, but nothing was judged.";
  byId("events-text").textContent = words;
  for (const event of data.events) cards.set(event, eventCard(event));
  byId("events").append(...cards.values());
  chosen = data.events[0] ?? null;
  cards.get(chosen)?.setAttribute("aria-current", true);
  byId("previous").onclick = () => stepEvent(-1);
  byId("next").onclick = () => stepEvent(1);
  byId("previous").disabled = byId("next").disabled = data.events.length < 2;
  byId("between").disabled = cut;  // it would take in the events that are not listed
  byId("between").onchange = (change) => changeMarks({ between: change.target.checked });
  marksListeners.push(showMarks);
}
