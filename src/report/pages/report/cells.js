// The index of cells that the page holds, and what its views share.

/**
 * @typedef {string | number | boolean | null} Datum
 * @typedef {{name: string, folder: string[], replay: string, imports: [string, string][]}} Experiment
 * @typedef {"tests" | "coverage" | "kills" | "mutants" | "testsLost" | "linesLost" | "branchesLost" | "killsLost" | "observationsLost"} Figure
 * @typedef {{experiment: Experiment, id: string, dataset: string, approach: string, model: string | null, status: string,
 *   cause: string | null, verdict: string | null, original: number | null, detail: string | null, lost: string | null,
 *   generator: string | null, project: string, class: string, repeat: string, counts: string[]}
 *   & Record<Figure, number | null>} Cell
 */

/** @type {Cell[]} */
const cells = data.cells.map((/** @type {any[]} */ row) => {
  const [experiment, id, dataset, approach, model, status, cause, verdict, original, detail, lost, ...figures] = row;
  const [tests, coverage, kills, mutants, testsLost, linesLost, branchesLost, killsLost, observationsLost, ...rest] = figures;
  const [generator, ...flags] = rest;
  const [project, ownClass, ...steps] = id.split("/");
  const counts = ["attempts", "full-repeats", "bugs"].filter((_, at) => flags[0] && flags[at]);
  return {
    experiment: data.experiments[experiment],
    id, dataset, approach, model, status, cause, verdict, original, detail, lost,
    generator, project, class: ownClass, repeat: steps[generator ? 1 : 0], counts,
    tests, coverage, kills, mutants, testsLost, linesLost, branchesLost, killsLost, observationsLost,
  };
});

/** @param {Cell} cell */
function nameOf(cell) {
  return data.experiments.length > 1 ? `${cell.experiment.name}: ${cell.id}` : cell.id;
}

/** The swept settings of a cell, each as `name=value`. @param {Cell} cell */
function settingsOf(cell) {
  return [cell.generator, cell.approach, cell.model].flatMap((label) => label?.split("@").slice(1) ?? []);
}

/** By the name of each swept setting, its values. @type {Map<string, Set<string>>} */
const swept = new Map();
for (const [name, value] of cells.flatMap(settingsOf).map((setting) => setting.split("="))) {
  swept.set(name, (swept.get(name) ?? new Set()).add(value));
}

/** @param {string} view @param {Record<string, string>} query @param {string} text */
function link(view, query, text) {
  return make("a", { href: `#${view}?${new URLSearchParams(query)}` }, text);
}

/** @param {Cell} cell */
function linkTo(cell) {
  return link("cell", { name: nameOf(cell) }, nameOf(cell));
}

/** @param {(string | Node)[]} columns @param {(Datum | Node)[][]} rows */
function table(columns, rows) {
  const field = (/** @type {Datum | Node} */ value, /** @type {number} */ at) => {
    if (typeof value === "number" || (value === null && isNumeric(at))) {
      return make("td", { className: "number" }, Number.isInteger(value) ? `${value}` : (value?.toFixed(3) ?? "-"));
    }
    const content = value instanceof Node ? value : `${value ?? "-"}`;
    const length = typeof content === "string" ? content.length : (content.textContent ?? "").length;
    return make("td", { className: length > 22 ? "wrap" : "" }, content);
  };
  const isNumeric = (/** @type {number} */ at) => rows.some((row) => typeof row[at] === "number");
  const heading = columns.map((name, at) => make("th", { className: isNumeric(at) ? "number" : "" }, name));
  const lines = rows.map((row) => make("tr", {}, ...row.map(field)));
  return make("div", { className: "scroll" }, make("table", {}, make("tr", {}, ...heading), ...lines));
}
