// The views that list cells: the failures by cause, and all suites with filters and an order.

const PAGE_SIZE = 100;
const EXAMPLES = 5;
const AXES = /** @type {const} */ (["dataset", "generator", "repeat", "approach", "model", "status", "cause", "verdict"]);
/** A table's row can name these too, and then a line above the list says so. */
const MORE_AXES = /** @type {const} */ (["project", "class"]);
/** In a query, it asks for the cells that have no value on an axis. */
const NONE = "-";
/** @type {[Figure, string][]} */
const FIGURES = [
  ["tests", "Tests"],
  ["coverage", "Line coverage (%)"],
  ["kills", "Kills"],
  ["mutants", "Mutants"],
  ["testsLost", "Tests with a loss"],
  ["linesLost", "Lines lost"],
  ["branchesLost", "Branches lost"],
  ["killsLost", "Kills lost"],
  ["observationsLost", "Observations lost"],
];

/** Those without the figure come last. @param {Cell[]} some @param {Figure} figure */
function sortedBy(some, figure, isRising = false) {
  const rank = (/** @type {Cell} */ cell) => (cell[figure] === null ? Number.MAX_VALUE : cell[figure] * (isRising ? 1 : -1));
  return [...some].sort((one, other) => rank(one) - rank(other));
}

/** Whether a label is the wanted one, or a variant of it. @param {string} label @param {string} wanted */
function isOrVaries(label, wanted) {
  const [[entry, ...settings], [wantedEntry, ...wantedSettings]] = [label.split("@"), wanted.split("@")];
  return entry === wantedEntry && wantedSettings.every((setting) => settings.includes(setting));
}

/** @param {HTMLElement} view */
function showFailures(view) {
  /** @type {{title: string, members: Cell[], query: Record<string, string>}[]} */
  const groups = [];
  for (const [verdict, words] of [["not_preserved", "passed but lost something"], ["unknown", "passed but could not be verified"]]) {
    const members = sortedBy(cells.filter((cell) => cell.status === "ok" && cell.verdict === verdict), "testsLost");
    if (members.length) groups.push({ title: `${verdict}: ${members.length} ${words}`, members, query: { status: "ok", verdict, sort: "testsLost" } });
  }
  for (const cause of new Set(cells.map((cell) => cell.cause))) {
    const members = cells.filter((cell) => cell.cause === cause);
    if (cause) groups.push({ title: `${cause}: ${members.length} ${members[0].status}`, members, query: { cause } });
  }
  groups.sort((one, other) => other.members.length - one.members.length);

  const intro = groups.length ? "Open a cell for its suite, its losses and its logs. " : "No cell failed, is pending or lost anything.";
  const losing = cells.filter((cell) => cell.verdict === "not_preserved").length;
  const toLosses = losing ? [link("suites", { verdict: "not_preserved", sort: "killsLost" }, `List all ${losing} that lost something`)] : [];
  view.replaceChildren(make("p", {}, intro, ...toLosses));
  for (const { title, members, query } of groups) {
    const examples = members.slice(0, EXAMPLES).map((cell) => [linkTo(cell), cell.detail ?? cell.lost]);
    view.append(make("h2", {}, title), table(["Cell", "Detail"], examples));
    if (members.length > EXAMPLES) view.append(make("p", {}, link("suites", query, `All ${members.length}`)));
  }
}

/** @param {HTMLElement} view @param {URLSearchParams} query */
function showSuites(view, query) {
  const list = make("div", { id: "list" });
  const choose = (/** @type {string} */ key, /** @type {string} */ value) => {
    query.delete("page");
    query.set(key, value);
    history.replaceState(history.state, "", `#suites?${query}`);
    fillList(list, query, choose);
  };
  const search = make("input", { type: "search", id: "search", value: query.get("search") ?? "" });
  search.oninput = () => choose("search", search.value);
  const controls = [make("label", {}, "Search ", search)];
  const ofAxes = AXES.map((axis) => /** @type {const} */ ([axis, new Set(cells.map((cell) => cell[axis]?.split("@")[0] ?? ""))]));
  for (const [axis, all] of [...ofAxes, ...swept]) {
    const values = [...all].filter(Boolean).sort((one, other) => one.localeCompare(other, "en", { numeric: true }));
    const options = values.map((value) => make("option", { value }, value));
    const select = make("select", { id: axis }, make("option", { value: "" }, "any"), ...options);
    select.value = query.get(axis) ?? "";
    select.onchange = () => choose(axis, select.value);
    if (values.length) controls.push(make("label", {}, `${axis} `, select));
  }
  const narrowed = ["experiment", ...MORE_AXES, "counted"].some((key) => query.has(key));
  const scope = narrowed ? [make("p", { className: "note" }, "Only the suites that the table's row counts. ", link("suites", {}, "List all"))] : [];
  view.replaceChildren(make("div", { className: "controls" }, ...controls), ...scope, list);
  fillList(list, query, choose);
}

/** Says whether a cell passes the filters and the search of a query. @param {URLSearchParams} query @returns {(cell: Cell) => boolean} */
function matcherOf(query) {
  const words = (query.get("search") ?? "").toLowerCase().split(" ");
  const wanted = [...AXES, ...MORE_AXES].map((axis) => /** @type {const} */ ([axis, query.get(axis)])).filter(([, value]) => value);
  const [experiment, counted] = [query.get("experiment"), query.get("counted")];
  const settings = [...swept.keys()].filter((name) => query.get(name));
  const valueOf = (/** @type {Cell} */ cell, /** @type {string} */ name) =>
    settingsOf(cell).find((setting) => setting.startsWith(`${name}=`))?.slice(name.length + 1) ?? NONE;
  return (cell) =>
    wanted.every(([axis, value]) => isOrVaries(cell[axis] ?? NONE, value ?? "")) &&
    settings.every((name) => valueOf(cell, name) === query.get(name)) &&
    (!experiment || cell.experiment.name === experiment) &&
    (!counted || cell.counts.includes(counted)) &&
    words.every((word) => nameOf(cell).toLowerCase().includes(word));
}

/** @param {HTMLElement} list @param {URLSearchParams} query @param {(key: string, value: string) => void} choose */
function fillList(list, query, choose) {
  const matching = cells.filter(matcherOf(query));
  const [sorted, rising] = (query.get("sort") ?? "").split("-");
  const order = FIGURES.find(([figure]) => figure === sorted)?.[0];
  const found = order ? sortedBy(matching, order, Boolean(rising)) : matching;
  const page = Number(query.get("page")) || 0;
  const shown = found.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);
  const turn = (/** @type {string} */ text, /** @type {number} */ to) =>
    make("button", { disabled: to < 0 || to * PAGE_SIZE >= found.length, onclick: () => choose("page", `${to}`) }, text);
  const range = shown.length ? `${page * PAGE_SIZE + 1} to ${page * PAGE_SIZE + shown.length} of ${found.length}` : "No cell matches";
  const measured = FIGURES.filter(([figure]) => cells.some((cell) => cell[figure] !== null));
  const headings = measured.map(([figure, title]) => {
    const isOrder = figure === order;
    const [next, hint] = !isOrder ? [figure, "Largest first"] : rising ? ["", "Do not sort"] : [`${figure}-rising`, "Smallest first"];
    const properties = { id: `sort-${figure}`, className: isOrder && rising ? "sort rising" : "sort", title: hint, ariaPressed: `${isOrder}` };
    return make("button", { ...properties, onclick: () => choose("sort", next) }, title);
  });
  const shownFigure = (/** @type {Cell} */ cell, /** @type {Figure} */ figure) =>
    figure === "coverage" && cell.coverage !== null ? Math.round(100 * cell.coverage) : cell[figure];
  const rows = shown.map((cell) => [linkTo(cell), cell.cause ?? cell.status, cell.verdict, ...measured.map(([figure]) => shownFigure(cell, figure))]);
  list.replaceChildren(
    make("div", { className: "controls" }, turn("Previous", page - 1), make("span", { id: "range" }, range), turn("Next", page + 1)),
    table(["Cell", "Outcome", "Verdict", ...headings], rows),
  );
}
