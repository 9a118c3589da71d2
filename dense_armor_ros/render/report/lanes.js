// What the timeline plots. Each line's `scale` takes a value to a share of its lane's height.
const INK = "#2563a8", SECOND_INK = "#d9730d", GREY = "#566070", THRESHOLD_INK = "#d43a35";
const JOINT_INKS = [
  "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#1c2430", "#56b4e9", "#b8960b", "#7b4fc9", "#c4162a", "#7a8a00",
];
const STATE_TINTS = { watching: "#f5f6f8", alarm: "#f9d5d3", blind: "#fbe3b9", unjudged: "#c9ced6", learning: "#dbe7f6" };
const LEAST_JOINT_SPAN = 0.02;  // rad or m, so that a resting joint's noise does not fill the lane

const squeezed = (score) => score / (1 + score);
const scoreLane = (name, values, height) => ({
  name, height, threshold: squeezed(1), lines: [{ values, color: INK, scale: squeezed }],
});

function motionLane() {
  // One jolt must not flatten the rest.
  const sorted = data.joint_motion.concat(data.picture_motion).filter((value) => value > 0).sort((a, b) => a - b);
  const top = 1.2 * (sorted[Math.floor(0.98 * sorted.length)] ?? 1);
  const scale = (speed) => Math.min(speed / top, 1);
  const lines = [
    { values: data.joint_motion, color: INK, scale, name: "by joints" },
    { values: data.picture_motion, color: SECOND_INK, scale, name: "in picture" },
  ];
  return { name: "flow", height: 52, lines };
}

const jointLines = data.joints.map(([joint, values], index) => {
  const known = values.filter((value) => value !== null);
  const low = Math.min(...known), high = Math.max(...known), span = Math.max(high - low, LEAST_JOINT_SPAN);
  const scale = (position) => 0.5 + (0.92 * (position - (low + high) / 2)) / span;
  return { joint, values, scale, color: JOINT_INKS[index % JOINT_INKS.length] };
});

const lanes = [
  { ...scoreLane("score", data.score, 76), ticks: [0.3, 1, 3, 10] },
  motionLane(),
  ...(jointLines.length ? [{ name: "joints", height: 76, lines: jointLines, extremes: [Math.min, Math.max] }] : []),
  ...Object.entries(data.channels).map(([name, values]) => scoreLane(name, values, 18)),
  {
    name: "confidence", height: 18, extremes: [Math.min],
    lines: [{ values: data.confidence, color: GREY, scale: (share) => 0.05 + 0.9 * share }],
  },
];

function showColourKey() {
  byId("state-key").append(
    ...Object.entries(STATE_TINTS).map(([state, tint]) => keyEntry(tint, state === "unjudged" ? "not judged" : state)),
    keyEntry(`repeating-linear-gradient(90deg, ${THRESHOLD_INK} 0 3px, #fff 0 5px) center / 100% 2px no-repeat`, "threshold"),
    keyEntry("#ff282899", "mask: not explained"),
  );
}
