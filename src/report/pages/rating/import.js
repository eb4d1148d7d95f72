// Reads an export of the rating page back, for a browser that has lost its answers.

/** Fields may be quoted, with a quote written twice. @param {string} text @returns {string[][]} */
function parseCsv(text) {
  const separator = /^[^,;\t\r\n]*([,;\t])/.exec(text)?.[1] ?? ",";
  const fields = new RegExp(`(?:"((?:[^"]|"")*)"|([^${separator}\\r\\n]*))(${separator}|\\r\\n|\\r|\\n|$)`, "gy");
  /** @type {string[][]} */
  const rows = [[]];
  for (const [, quoted, plain, end] of text.matchAll(fields)) {
    rows[rows.length - 1].push(quoted?.replaceAll('""', '"') ?? plain);
    if (end !== separator) rows.push([]);
  }
  return rows.filter((row) => row.some(Boolean));
}

/**
 * By the names that the page keeps answers under. `null` if the export is not of this page.
 * @param {string} text @param {{study: string, evaluator: string, profile: string[], fields: string[]}} page
 */
function answersIn(text, { study, evaluator, profile, fields }) {
  const [header = [], ...rows] = parseCsv(text);
  const columns = header.map((name) => name.trim().toLowerCase());
  /** @type {Record<string, string>} */
  const found = {};
  for (const row of rows) {
    // The export guards what a spreadsheet would run.
    const value = (/** @type {string} */ name) => (row[columns.indexOf(name.toLowerCase())] ?? "").replace(/^'(?=[=+\-@\t\r])/, "");
    if (value("study") !== study || value("evaluator") !== evaluator) return null;
    const place = [value("task"), value("version")].filter(Boolean).join(" ");
    for (const name of profile.filter(value)) found[name] = value(name);
    for (const name of fields.filter(value)) found[`${place} ${name}`] = value(name);
  }
  return rows.length ? found : null;
}
