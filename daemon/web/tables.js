// Reflection and statistics. Columns come from the reply, so a field that a later daemon adds shows up unaided.

const spaced = (name) => name.replaceAll("_", " ");
const titled = (name) => name[0].toUpperCase() + spaced(name.slice(1));
const cellText = (value) => (Array.isArray(value) ? value.join(" ") : String(value ?? ""));

function table(caption, rows) {
  const fields = new Set(rows.flatMap(Object.keys));
  fields.delete("members");
  const columns = [...fields];
  return element(
    "table",
    {},
    element("caption", {}, caption),
    element("tr", {}, columns.map((name) => element("th", { scope: "col" }, spaced(name)))),
    rows.map((row) => element("tr", {}, columns.map((name) => element("td", {}, cellText(row[name]))))),
  );
}

function groupTables(group, rows) {
  if (typeof rows[0] !== "object") return [element("p", {}, element("b", {}, titled(group)), ` ${cellText(rows)}`)];
  const members = rows.filter((row) => row.members?.length);
  return [
    table(titled(group), rows),
    ...members.map((row) => table(`Members of ${row.name ?? `binding ${row.binding}`}`, row.members)),
  ];
}

const reflectionTables = (reflection) =>
  Object.entries(reflection).flatMap(([group, rows]) => (rows.length ? groupTables(group, rows) : []));

function byteSize(bytes) {
  const power = Math.min(4, Math.floor(Math.log2(bytes || 1) / 10));
  return `${(bytes / 1024 ** power).toFixed(power ? 1 : 0)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

function statsList(stats) {
  const requests = stats.hits + stats.misses;
  const rows = [
    ["Hit rate", requests ? `${Math.round((100 * stats.hits) / requests)}%` : "none yet"],
    ...["hits", "misses", "translations", "entries", "evictions"].map((name) => [titled(name), stats[name]]),
    ["Size", byteSize(stats.bytes)],
  ];
  const entry = ([name, value]) => [element("dt", {}, name), element("dd", {}, value.toLocaleString())];
  return element("dl", {}, rows.flatMap(entry));
}
