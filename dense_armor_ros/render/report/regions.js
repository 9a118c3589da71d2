// The picture on which the user draws regions to ignore, and the list of them.
const LEAST_REGION_SIDE = 0.02;  // of the picture; less is a slip of the hand
const BOX_STYLES = {
  unmarked: { words: "alarm", border: "1px solid #ffd63c", background: "#ffd63c22" },
  normal: { words: "marked normal", border: "1px solid #3ddc84", background: "#3ddc8422" },
  real: { words: "marked real", border: "2px solid #ff4038", background: "#ff403822" },
  suggested: { words: "suggested", border: "2px dashed #00b7ff", background: "#00b7ff22" },
  ignored: { words: "ignored", border: "2px solid #fff", background: "#14182096" },
};

const polygonText = ([left, top, right, bottom]) => `${left},${top} ${right},${top} ${right},${bottom} ${left},${bottom}`;
// Without those that this replay already ignored.
const drawnRegions = () => marks.regions.filter((region) => !data.setup.ignored.includes(polygonText(region)));
const addRegion = (region) => changeMarks({ regions: [...marks.regions, region] });

function boxElement([left, top, right, bottom], kind) {
  const made = element("div", { className: `box ${kind}` }), { border, background } = BOX_STYLES[kind];
  const inset = [top, 1 - right, 1 - bottom, left].map((share) => `${100 * share}%`).join(" ");
  Object.assign(made.style, { inset, border, background });
  return made;
}

function regionRow(region, words, action, onclick) {
  const held = markable.filter((event) => silences(region, event)).length;
  const real = markable.filter((event) => isReal(event) && endangers(region, event));
  const place = `${(region[1] + region[3]) / 2 < 0.5 ? "upper" : "lower"} ${(region[0] + region[2]) / 2 < 0.5 ? "left" : "right"}`;
  const size = `${Math.max(Math.round(100 * areaOf(region)), 1)}% of the picture`;
  const danger = `It may hide ${count(real.length, "event")} marked real, the first at ${clock(real[0]?.start ?? 0)}.`;
  return element(
    "div", { className: "region bar" },
    element("button", { type: "button", onclick }, action),
    element(
      "span", {}, `${words}: ${place}, ${size}, holds ${held} of ${count(markable.length, "alarm")}. `,
      real.length ? element("strong", { className: "warning" }, danger) : "",
    ),
  );
}

function showRegions() {
  const drawn = drawnRegions(), suggested = suggestRegions(markable, markable.filter(isReal), drawn);
  const kindOf = (event) => (isReal(event) ? "real" : markOf(event) || "unmarked");
  const remove = (region) => changeMarks({ regions: marks.regions.filter((other) => other !== region) });
  byId("boxes").replaceChildren(
    ...markable.filter((event) => event.box).map((event) => boxElement(event.box, kindOf(event))),
    ...drawn.map((region) => boxElement(region, "ignored")),
    ...suggested.map((region) => boxElement(region, "suggested")),
  );
  byId("region-list").replaceChildren(...drawn.map((box) => regionRow(box, "Ignored", "Remove", () => remove(box))));
  byId("suggestions").replaceChildren(...suggested.map((box) => regionRow(box, "Suggested", "Ignore", () => addRegion(box))));
}

function startDrawing(picture) {
  let corner = null;
  const pointAt = (event) => {
    const { left, top, width, height } = picture.getBoundingClientRect();
    const shares = [(event.clientX - left) / width, (event.clientY - top) / height];
    const [x, y] = shares.map((share) => Number(Math.min(Math.max(share, 0), 1).toFixed(3)));
    return [x, y, x, y];
  };
  const showDraft = (box) => byId("draft").replaceChildren(box ? boxElement(box, "ignored") : "");
  picture.onpointerdown = (event) => {
    picture.setPointerCapture(event.pointerId);
    corner = pointAt(event);
  };
  picture.onpointermove = (event) => showDraft(corner && around(corner, pointAt(event)));
  picture.onpointercancel = () => showDraft(corner = null);
  picture.onpointerup = (event) => {
    const box = corner && around(corner, pointAt(event));
    showDraft(corner = null);
    if (box && Math.min(box[2] - box[0], box[3] - box[1]) >= LEAST_REGION_SIDE) addRegion(box);
  };
}

function startRegions() {
  const pictured = data.moments.filter((moment) => moment.seen);
  const backdrop = pictured.find((moment) => moment.state === "watching") ?? pictured[0];
  byId("regions").hidden = !backdrop;
  byId("region-picture").append(
    backdrop ? element("img", { src: backdrop.seen, alt: "The camera's view" }) : "",
    data.setup.unwatched ? element("img", { src: data.setup.unwatched, alt: "Already ignored" }) : "",
    element("div", { id: "boxes" }),
    element("div", { id: "draft" }),
  );
  byId("region-key").append(...Object.values(BOX_STYLES).map(({ words, border, background }) => (
    keyEntry(`${background}; border: ${border}`, words)
  )));
  startDrawing(byId("region-picture"));
  marksListeners.push(showRegions);
}
