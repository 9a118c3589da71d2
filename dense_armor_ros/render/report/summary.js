// The top of the page: what happened, and with which model and settings.
const eventCount = data.event_count;
const anyJudged = data.score.some((score) => score !== null);

function showSummary() {
  const names = { watching: "watching", alarm: "in alarm", blind: "blind", unjudged: "not judged", learning: "learning" };
  const parts = Object.keys(names)
    .filter((state) => data.seconds[state] > 0)
    .map((state) => `${clock(data.seconds[state])} ${names[state]}`);
  const outcome = eventCount || anyJudged ? count(eventCount, "event") : "Nothing was judged";
  const start = dateAt(0)?.toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "long" });
  byId("summary").textContent = `${outcome} in ${clock(data.duration)}${parts.length ? ": " : ""}${parts.join(", ")}. `
    + (start ? `Starts ${start}.` : "The recording has no time of day.");
  byId("notes").append(...data.notes.map((note) => element("li", {}, note)));
}

function showSetup() {
  const { recording, model, model_summary, settings, changed } = data.setup;
  const lines = (texts) => texts.map((text) => element("div", {}, text));
  const modelName = model?.split("/").at(-1) ?? "none, learned from the start of this recording";
  const others = changed.filter((name) => name !== "sensitivity");
  byId("setup-line").textContent = `Model: ${modelName}. Sensitivity ${settings.sensitivity}; `
    + (others.length ? `also set: ${others.join(", ")}.` : "other settings at their defaults.");
  byId("setup-table").append(
    factRow("recording", recording),
    factRow("model", ...lines([model ?? modelName, ...model_summary])),
    ...Object.entries(settings).map(([name, value]) => factRow(name, ...lines([value].flat().map(String)))),
  );
}
