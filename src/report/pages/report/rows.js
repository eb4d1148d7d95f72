// Links each row of the report's tables to the list of the suites behind its figures.

/** The tables that count other cells than a row's attempts. The failures are of all cells with their cause. */
const COUNTED = new Map([["kills", "full-repeats"], ["bugs", "bugs"], ["failures", ""]]);

/** @param {HTMLTableElement} table */
function linkRowsToSuites(table) {
  const name = table.closest("section")?.dataset.name ?? "";
  const [header, ...rows] = table.rows;
  const titles = [...(header?.cells ?? [])].map((title) => title.textContent?.toLowerCase().replaceAll(" ", "_"));
  // Other tables count classes or pairs of suites, which no list shows.
  if (!titles.includes("attempts") && name !== "failures") return;
  for (const row of rows) {
    const approach = row.cells[titles.indexOf("approach")];
    if (!approach) continue;
    /** @type {Record<string, string>} */
    const query = { counted: COUNTED.get(name) ?? "attempts" };
    for (const axis of ["experiment", "dataset", "generator", "repeat", "approach", "model", "cause", ...MORE_AXES, ...swept.keys()]) {
      const value = row.cells[titles.indexOf(axis.toLowerCase())]?.textContent;
      if (value) query[axis] = value;
    }
    if (cells.some(matcherOf(new URLSearchParams(query)))) {
      approach.replaceChildren(link("suites", query, approach.textContent ?? ""));
    }
  }
}
