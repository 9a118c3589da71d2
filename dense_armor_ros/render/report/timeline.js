// Draws the lanes, and keeps the zoom and the cursor.
const canvas = byId("timeline");
const LEFT = 104, RIGHT = 4, GAP = 4, AXIS = 34;  // pixels
const LEAST_DRAG = 6;  // pixels
const LEAST_VIEW = 0.2;  // seconds
const duration = Math.max(data.duration, 0.001);
const plotBottom = lanes.reduce((sum, lane) => sum + lane.height + GAP, AXIS);
let view = [0, duration], cursor = null, drag = null;

const plotWidth = () => canvas.clientWidth - LEFT - RIGHT;
const xOf = (t, width) => LEFT + ((t - view[0]) / (view[1] - view[0])) * width;
const inView = (t) => t >= view[0] - 0.001 && t <= view[1] + 0.001;

function timeAt(event) {
  const share = (event.clientX - canvas.getBoundingClientRect().left - LEFT) / plotWidth();
  return view[0] + Math.min(Math.max(share, 0), 1) * (view[1] - view[0]);
}

// Unbroken runs of [x, value], with only the `extremes` of each pixel column.
function runsOf(values, width, extremes) {
  const columns = new Map(), runs = [[]];
  values.forEach((value, index) => {
    if (data.t[index + 1] < view[0] || data.t[index - 1] > view[1]) return;
    const x = Math.floor(xOf(data.t[index], width)) + 0.5;
    if (!columns.has(x)) columns.set(x, []);
    if (value !== null) columns.get(x).push(value);
  });
  for (const [x, column] of columns) {
    if (column.length) runs.at(-1).push(...extremes.map((extreme) => [x, extreme(...column)]));
    else runs.push([]);
  }
  return runs.filter((run) => run.length);
}

function drawLane(pen, lane, top, width) {
  const yOf = (share) => top + (1 - Math.max(share, 0)) * lane.height;
  pen.fillStyle = "#1c2430";
  pen.fillText(lane.name, 0, top + 14, LEFT - 4);
  lane.lines.forEach((line, index) => {
    pen.fillStyle = line.color;
    if (line.name) pen.fillText(`— ${line.name}`, 0, top + 30 + 15 * index);
  });
  pen.fillStyle = GREY;
  for (const tick of lane.ticks ?? []) pen.fillText(tick, LEFT - 22, yOf(squeezed(tick)) + 4);
  pen.save();
  pen.beginPath();
  pen.rect(LEFT, top, width, lane.height);
  pen.clip();
  pen.fillStyle = STATE_TINTS.watching;
  pen.fill();
  for (const [start, end, state] of data.states.filter((run) => run[2] !== "watching")) {
    pen.fillStyle = STATE_TINTS[state];
    pen.fillRect(xOf(start, width), top, Math.max(xOf(end, width) - xOf(start, width), 2), lane.height);
  }
  for (const line of lane.lines) {
    pen.strokeStyle = pen.fillStyle = line.color;
    pen.beginPath();
    for (const run of runsOf(line.values, width, lane.extremes ?? [Math.max])) {
      const points = run.map(([x, value]) => [x, yOf(line.scale(value))]);
      if (points[0][0] === points.at(-1)[0]) pen.fillRect(points[0][0] - 1.5, points[0][1] - 1.5, 3, 3);
      points.forEach((point, index) => (index ? pen.lineTo(...point) : pen.moveTo(...point)));
    }
    pen.stroke();
  }
  if (lane.threshold) {
    pen.fillStyle = THRESHOLD_INK;
    for (let x = 0; x < width; x += 7) pen.fillRect(LEFT + x, Math.round(yOf(lane.threshold)), 3, 1);
  }
  pen.restore();
}

function drawAxis(pen, width) {
  const wanted = ((view[1] - view[0]) * 80) / width;
  const steps = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800];
  const step = steps.find((seconds) => seconds >= wanted) ?? 3600 * Math.ceil(wanted / 3600);
  pen.fillStyle = GREY;
  pen.fillText("since the start", 0, AXIS - 9);
  if (dateAt(view[1])) pen.fillText("time of day", 0, AXIS - 23);
  for (let tick = Math.ceil(view[0] / step); tick * step <= view[1]; tick++) {
    const x = xOf(tick * step, width);
    pen.fillRect(x, AXIS - 5, 1, 5);
    [clock(tick * step, step < 1 ? 1 : 0), timeOfDay(tick * step)].forEach((text, row) => {
      const textWidth = pen.measureText(text).width;
      pen.fillText(text, Math.min(x - textWidth / 2, LEFT + width + RIGHT - textWidth), AXIS - 9 - 14 * row);
    });
  }
}

function drawTimeline() {
  canvas.style.height = `${plotBottom}px`;
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = plotBottom * devicePixelRatio;
  const pen = canvas.getContext("2d"), width = plotWidth();
  if (width <= 0) return;
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "11px system-ui, sans-serif";
  pen.lineJoin = "bevel";
  let top = AXIS;
  for (const lane of lanes) {
    drawLane(pen, lane, top, width);
    top += lane.height + GAP;
  }
  drawAxis(pen, width);
  if (cursor !== null && inView(cursor)) {
    pen.fillStyle = "#1c2430";
    pen.fillRect(xOf(cursor, width), AXIS, 1, plotBottom - AXIS - GAP);
  }
  if (drag) {
    pen.fillStyle = "#2563a833";
    pen.fillRect(xOf(drag.from, width), AXIS, xOf(drag.to, width) - xOf(drag.from, width), plotBottom);
  }
  byId("whole").disabled = view[0] === 0 && view[1] === duration;
}

function zoom(start, end) {
  view = [Math.max(start, 0), Math.min(end, duration)];
  drawTimeline();
}

// The view keeps its length, and follows a cursor that leaves it.
function moveCursor(t) {
  const length = view[1] - view[0];
  const start = Math.max(Math.min(t - length / 2, duration - length), 0);
  cursor = t;
  if (inView(t)) drawTimeline();
  else zoom(start, start + length);
}

function startTimeline(onClick) {
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    drag = { from: timeAt(event), to: timeAt(event), x: event.clientX };
  };
  canvas.onpointermove = (event) => {
    if (!drag) return;
    drag.to = timeAt(event);
    drawTimeline();
  };
  canvas.onpointerup = (event) => {
    if (!drag) return;
    const { from, x } = drag, to = timeAt(event);
    drag = null;
    if (Math.abs(event.clientX - x) < LEAST_DRAG || Math.abs(to - from) < LEAST_VIEW) onClick(to);
    else zoom(Math.min(from, to), Math.max(from, to));
  };
  canvas.onpointercancel = () => { drag = null; };
  byId("whole").onclick = () => zoom(0, duration);
  addEventListener("resize", drawTimeline);
  drawTimeline();
}
