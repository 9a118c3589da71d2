// Builds the page, and listens to the keyboard.
const KEYS = {
  arrowleft: () => stepMoment(-1),
  arrowright: () => stepMoment(1),
  n: () => markAndGoOn(NORMAL),
  r: () => markAndGoOn(REAL),
};

addEventListener("keydown", (event) => {
  const action = KEYS[event.key?.toLowerCase()];
  if (!action || event.ctrlKey || event.metaKey || event.altKey || event.target.type === "text") return;
  event.preventDefault();
  action();
});

showSummary();
showSetup();
showColourKey();
startViewer();
startEvents();
startRegions();
startFiles();
startMarks();
startTimeline(showNearest);
showMoment(data.events[0]?.peaks[0] ?? 0);
