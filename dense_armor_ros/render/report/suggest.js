// Finds the regions in which alarms gather. A box is [left, top, right, bottom] in fractions of the picture.
const LEAST_GATHERED = 3;  // alarms in a region worth suggesting
const LEAST_SHARE = 0.1;  // of all alarms, likewise
const LEAST_DENSITY = 2.5;  // times that of alarms spread evenly over the picture
const MOST_SEEDS = 50;  // so that a mark in a long list takes no time
const AREA_PER_ALARM = 0.04;  // of the picture: the most that one alarm less is worth
const SPREAD_PER_ALARM = 0.015;  // of the picture: alarms that lie further apart do not gather
const LARGEST_SUGGESTION = 0.25;  // of the picture
const MOST_SUGGESTIONS = 3;
const SILENCED_SHARE = 0.9;  // of an event's box: ignoring this much should silence it
const ENDANGERED_SHARE = 0.25;  // and this much might

const areaOf = ([left, top, right, bottom]) => Math.max(right - left, 0) * Math.max(bottom - top, 0);
const around = (a, b) => a.map((side, index) => (index < 2 ? Math.min : Math.max)(side, b[index]));
const within = (a, b) => a.map((side, index) => (index < 2 ? Math.max : Math.min)(side, b[index]));
const shareIn = (region, event) => (event.box ? areaOf(within(region, event.box)) / areaOf(event.box) : 0);
const silences = (region, event) => event.local && shareIn(region, event) >= SILENCED_SHARE;
const endangers = (region, event) => shareIn(region, event) >= ENDANGERED_SHARE;

// Grows a box from each alarm over its neighbours, nearest first, and keeps the one that gains most.
function bestRegion(alarms, real, total) {
  const stride = Math.ceil(alarms.length / MOST_SEEDS);
  let best = { gain: -Infinity, region: null };
  for (const { box } of alarms.filter((_, index) => index % stride === 0)) {
    const neighbours = alarms.map((other) => [areaOf(around(box, other.box)), other.box]).sort((a, b) => a[0] - b[0]);
    let region = box, gathered = 0;
    for (const [, other] of neighbours) {
      const grown = around(region, other), area = areaOf(grown);
      if (area > LARGEST_SUGGESTION || real.some((event) => endangers(grown, event))) continue;
      region = grown;
      const gain = ++gathered - area / AREA_PER_ALARM;
      const needed = Math.max(LEAST_GATHERED, total * Math.max(LEAST_SHARE, LEAST_DENSITY * area));
      const gathers = gathered >= needed && area - areaOf(box) <= gathered * SPREAD_PER_ALARM;
      if (gathers && gain > Math.max(best.gain, 0)) best = { gain, region };
    }
  }
  return best.region;
}

// Regions beside those `taken` that would silence many events and endanger none that is `real`.
function suggestRegions(events, real, taken) {
  const found = [], alarms = events.filter((event) => event.local && !real.includes(event));
  while (found.length < MOST_SUGGESTIONS) {
    const isLeft = (event) => ![...taken, ...found].some((region) => silences(region, event));
    const region = bestRegion(alarms.filter(isLeft), real, alarms.length);
    if (!region) break;
    found.push(region);
  }
  return found;
}
