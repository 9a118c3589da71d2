// The sweep's totals, its failures and its ranking.
const total = (name) => data.rows.reduce((sum, row) => sum + row[name], 0);
// Time that was not judged could raise no alarm, so it does not count.
const hourly = (alarms, seconds) => (seconds > 0 ? ((3600 * alarms) / seconds).toFixed(1) : "unknown");
const nameOf = (row) => (row.report ? element("a", { href: row.report }, row.recording) : row.recording);

function rankingRow(row, index) {
  const number = (text) => element("td", { className: "number" }, row.report ? text : "");
  return element(
    "tr", {},
    element("td", { className: "number" }, index + 1),
    element("td", {}, nameOf(row)),
    element("td", { className: `status ${row.status}` }, row.status),
    number(row.alarms),
    number(hourly(row.alarms, row.judged_seconds)),
    number(row.outages),
    number(row.peak?.toFixed(2) ?? ""),
    number(clock(row.judged_seconds, 0)),
    element("td", {}, row.causes),
  );
}

const statuses = [...new Set(data.rows.map((row) => row.status))].map(
  (status) => `${data.rows.filter((row) => row.status === status).length} ${status}`,
);
const alarms = total("alarms"), seconds = total("judged_seconds");
const rate = `${count(alarms, "alarm")} in ${clock(seconds, 0)} judged: ${hourly(alarms, seconds)} an hour`;
const failures = data.rows.filter((row) => row.remarks);
byId("summary").textContent = `By status: ${statuses.join(", ")}. ${seconds > 0 ? rate : "Nothing was judged"}.`;
byId("model").textContent = `Model: ${data.model ?? "none, learned from the start of each recording"}.`;
byId("failures").hidden = !failures.length;
byId("failure-rows").append(...failures.map((row) => factRow(nameOf(row), row.remarks)));
byId("rows").append(...data.rows.map(rankingRow));
