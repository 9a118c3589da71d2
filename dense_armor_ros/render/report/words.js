// How the report words scores, causes and times.
const EARLIEST_DATE = 1e9;  // a clock that reads less counts from a start, not from 1970

const scoreText = (value) => (value === null ? "not judged" : value.toFixed(2));
const causeText = (moment) => (data.causes[moment.cause] ?? moment.cause) + (moment.joint ? ` (${moment.joint})` : "");
const labelled = (words, label) => (label ? `${words} (${label})` : words);

function dateAt(t) {
  const origin = (data.origins.findLast(([start]) => start <= t) ?? data.origins[0])?.[2];
  return origin > EARLIEST_DATE ? new Date(1000 * (origin + t)) : null;
}

// In the reader's time zone; empty if the recording has none.
const timeOfDay = (t) => dateAt(t)?.toLocaleTimeString("en-GB") ?? "";
const bothTimes = (t) => [clock(t), timeOfDay(t)].filter(Boolean).join(" · ");
