// The user's marks and regions, which the browser keeps for each recording.
const NORMAL = "normal", REAL = "real";
const STORAGE_KEY = `dense_armor_ros ${data.setup.recording} ${data.origins[0]?.[2]}`;
const markable = data.events.filter((event) => event.state === "alarm");
const marksListeners = [];
// labels: by event. between: whether the rest is normal. regions: [left, top, right, bottom] in fractions.
const marks = { labels: {}, between: false, regions: [] };

// The same in another report on this recording, if the event is the same.
const eventKey = (event) => `${event.start} ${event.stamps}`;
const markOf = (event) => marks.labels[eventKey(event)] ?? "";
const isReal = (event) => !["", NORMAL].includes(markOf(event));
const classNames = () => [...new Set(markable.map(markOf))].filter((label) => !["", NORMAL, REAL].includes(label));

// Why `teach` would refuse this label, if it would.
function labelProblem(label) {
  const classes = new Set([...classNames(), label].map((name) => name.toLowerCase()));
  if ([...Object.keys(data.causes), "blind"].includes(label.toLowerCase())) return "That is one of the monitor's own causes.";
  return classes.size > data.limits.classes ? `There can be ${data.limits.classes} classes at most.` : "";
}

function withStorage(action) {
  try {
    action(localStorage);
  } catch {
    byId("unsaved").hidden = false;
  }
  for (const listener of marksListeners) listener();
}

function changeMarks(changes) {
  Object.assign(marks, changes);
  withStorage((storage) => storage.setItem(STORAGE_KEY, JSON.stringify(marks)));
}

const setMark = (event, label) => changeMarks({ labels: { ...marks.labels, [eventKey(event)]: label } });

function startMarks() {
  const load = () => withStorage((storage) => Object.assign(marks, JSON.parse(storage.getItem(STORAGE_KEY))));
  addEventListener("storage", load);  // another tab has changed them
  load();
}
