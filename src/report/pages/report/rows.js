// Links each row of the report's tables to the list of the suites behind its figures.

/** @param {HTMLTableElement} table */
function linkRowsToSuites(table) {
  const [header, ...rows] = table.rows;
  const titles = [...(header?.cells ?? [])].map((title) => title.textContent?.toLowerCase());
  for (const row of rows) {
    const approach = row.cells[titles.indexOf("approach")];
    if (!approach) continue;
    /** @type {Record<string, string>} */
    const query = {};
    for (const axis of [...AXES, "generator"]) {
      const value = row.cells[titles.indexOf(axis)]?.textContent;
      if (!value || value === "-") continue;
      // The list has no filter for the generator, which is a part of each cell's name.
      if (axis === "generator") query.search = `/${value}/`;
      else query[axis] = value;
    }
    if (cells.some(matcherOf(new URLSearchParams(query)))) {
      approach.replaceChildren(link("suites", query, approach.textContent ?? ""));
    }
  }
}
