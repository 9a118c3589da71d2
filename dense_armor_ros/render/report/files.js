// Saves the marks as the events CSV and the regions as a ROS parameter file, and says how to use them.
const fileStem = data.title.replace(/[^\p{L}\p{N}_-]+/gu, "_").replace(/^-/, "_");
const MARKS_FILE = `${fileStem}.marks.csv`, REGIONS_FILE = `${fileStem}.regions.yaml`;
const DECIDING_SETTINGS = ["sensitivity", "trigger_seconds", "watch", "ignore"];  // of whether an event is caught

const csvCell = (text) => `"${text.replace(/^(?=[=+\-@'])/, "'").replaceAll('"', '""')}"`;  // and no formula
const shellWord = (text) => (/^[\p{L}\p{N}_@%+=:,./-]+$/u.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

// Unmarked events are listed too, so that they are never taken for the normal work around them.
function marksCsv() {
  const recording = csvCell(data.setup.recording);
  const rows = data.events.map((event) => [
    csvCell(markOf(event)), recording, ...event.stamps, event.cause, event.peak ?? "", csvCell(event.label),
  ]);
  if (byId("between").checked) rows.push([NORMAL, recording, "", "", "", "", ""]);
  // The byte order mark tells a spreadsheet that this is UTF-8.
  return ["\ufefflabel,recording,start,end,cause,peak,predicted", ...rows, ""].join("\r\n");
}

// With the replay's other settings, so that the file alone gives what the report showed.
function regionsYaml() {
  const { settings, changed, decimal } = data.setup;
  const values = Object.fromEntries(changed.map((name) => [name, settings[name]]));
  values.ignore = [...data.setup.ignored, ...drawnRegions().map(polygonText)];
  const lines = Object.entries(values).flatMap(([name, value]) => {
    if (Array.isArray(value)) return [`${name}:`, ...value.map((item) => `  - ${JSON.stringify(item)}`)];
    // ROS refuses 2 for a parameter that is a double.
    return `${name}: ${decimal.includes(name) && Number.isInteger(value) ? value.toFixed(1) : JSON.stringify(value)}`;
  });
  return ["/**:", "  ros__parameters:", ...lines.map((line) => `    ${line}`), ""].join("\n");
}

function download(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
}

function nextCommands(anyNormal, anyRegions) {
  const { model, settings, changed, input_options } = data.setup;
  const asOptions = (name) => [settings[name]].flat().map((value) => `--${name.replaceAll("_", "-")}=${value}`);
  const options = changed.filter((name) => DECIDING_SETTINGS.includes(name)).flatMap(asOptions);
  const shared = [...input_options, ...(anyRegions ? ["--params-file", REGIONS_FILE] : options)];
  const old = model ?? "MODEL.npz", anyClasses = classNames().length > 0;
  const fresh = anyNormal || anyClasses ? old.replace(/(\.npz)?$/, "-2.npz") : old;
  return [
    anyNormal && ["dense-armor-ros", "learn", MARKS_FILE, "--extend", old, "--output", fresh, ...shared],
    anyClasses && ["dense-armor-ros", "teach", MARKS_FILE, "--model", ...(anyNormal ? [] : [old, "--output"]), fresh, ...shared],
    (fresh !== old || anyRegions) && [
      "ros2", "launch", "dense_armor_ros", "monitor.launch.py", `model:=${fresh}`,
      ...(anyRegions ? [`params_file:=${REGIONS_FILE}`] : []),
    ],
  ].filter(Boolean).map((words) => words.map(shellWord).join(" "));
}

function showFiles() {
  const normal = markable.filter((event) => markOf(event) === NORMAL).length, real = markable.filter(isReal).length;
  const anyNormal = normal > 0 || byId("between").checked, regions = drawnRegions().length;
  byId("tally").textContent = `${normal} normal, ${real} real, ${markable.length - normal - real} unmarked; ${count(regions, "new region")}.`;
  byId("save-marks").disabled = !anyNormal && !real;
  byId("save-regions").disabled = !regions;
  byId("commands").textContent = nextCommands(anyNormal, regions > 0).join("\n\n");
  byId("commands").hidden = !byId("commands").textContent;
}

function startFiles() {
  byId("save-marks").onclick = () => download(MARKS_FILE, marksCsv());
  byId("save-regions").onclick = () => download(REGIONS_FILE, regionsYaml());
  marksListeners.push(showFiles);
}
