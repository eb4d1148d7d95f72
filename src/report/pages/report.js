// The report's views. The address holds the view, so that the back button and links work.

/**
 * @typedef {string | number | boolean | null} Datum
 * @typedef {{index: number, experiment: number, id: string, dataset: string, approach: string, model: string | null,
 *   status: string, cause: string | null, verdict: string | null, tests: number | null, coverage: number | null,
 *   original: number | null, detail: string | null}} Cell
 * @typedef {{suite: string | null, fields: [string, Datum][], tables: [string, string[], Datum[][]][],
 *   logs: [string, string][]}} Details
 */

const PAGE_SIZE = 100;
const AXES = /** @type {const} */ (["dataset", "approach", "model", "status", "cause", "verdict"]);

/** @type {Cell[]} */
const cells = data.cells.map((/** @type {any[]} */ row, /** @type {number} */ index) => {
  const [experiment, id, dataset, approach, model, status, cause, verdict, tests, coverage, original, detail] = row;
  return { index, experiment, id, dataset, approach, model, status, cause, verdict, tests, coverage, original, detail };
});

/** @param {Cell} cell */
function nameOf(cell) {
  return data.names.length > 1 ? `${data.names[cell.experiment]}: ${cell.id}` : cell.id;
}

/** @param {string} view @param {Record<string, string>} query @param {string} text */
function link(view, query, text) {
  return make("a", { href: `#${view}?${new URLSearchParams(query)}` }, text);
}

/** @param {Cell} cell */
function linkTo(cell) {
  return link("cell", { name: nameOf(cell) }, nameOf(cell));
}

/** @param {string[]} columns @param {(Datum | Node)[][]} rows */
function table(columns, rows) {
  const field = (/** @type {Datum | Node} */ value, /** @type {number} */ at) => {
    if (typeof value === "number" || (value === null && isNumeric(at))) {
      return make("td", { className: "number" }, Number.isInteger(value) ? `${value}` : (value?.toFixed(3) ?? "-"));
    }
    const content = value instanceof Node ? value : `${value ?? "-"}`;
    const length = typeof content === "string" ? content.length : (content.textContent ?? "").length;
    return make("td", { className: length > 30 ? "wrap" : "" }, content);
  };
  const isNumeric = (/** @type {number} */ at) => rows.some((row) => typeof row[at] === "number");
  const heading = columns.map((name, at) => make("th", { className: isNumeric(at) ? "number" : "" }, name));
  const lines = rows.map((row) => make("tr", {}, ...row.map(field)));
  return make("div", { className: "scroll" }, make("table", {}, make("tr", {}, ...heading), ...lines));
}

/** @param {HTMLElement} view */
function showFailures(view) {
  /** @type {Map<string, Cell[]>} */
  const byCause = new Map();
  for (const cell of cells) {
    if (cell.cause) (byCause.get(cell.cause) ?? byCause.set(cell.cause, []).get(cell.cause))?.push(cell);
  }
  view.replaceChildren(make("p", {}, byCause.size ? "Open a cell for its logs." : "No cell failed, and none is pending."));
  for (const [cause, group] of [...byCause].sort((a, b) => b[1].length - a[1].length)) {
    const examples = table(["Cell", "Detail"], group.slice(0, 5).map((cell) => [linkTo(cell), cell.detail]));
    view.append(make("h2", {}, `${cause}: ${group.length} ${group[0].status}`), examples);
    if (group.length > 5) view.append(make("p", {}, link("suites", { cause }, `All ${group.length}`)));
  }
}

/** @param {HTMLElement} view @param {URLSearchParams} query */
function showSuites(view, query) {
  const list = make("div", { id: "list" });
  const choose = (/** @type {string} */ key, /** @type {string} */ value) => {
    query.delete("page");
    query.set(key, value);
    location.replace(`#suites?${query}`);
    listed = location.hash;
    fillList(list, query, choose);
  };
  const search = make("input", { type: "search", id: "search", value: query.get("search") ?? "" });
  search.oninput = () => choose("search", search.value);
  const controls = [make("label", {}, "Search ", search)];
  for (const axis of AXES) {
    const values = [...new Set(cells.map((cell) => cell[axis] ?? ""))].filter(Boolean).sort();
    const options = values.map((value) => make("option", { value }, value));
    const select = make("select", { id: axis }, make("option", { value: "" }, "any"), ...options);
    select.value = query.get(axis) ?? "";
    select.onchange = () => choose(axis, select.value);
    if (values.length) controls.push(make("label", {}, `${axis} `, select));
  }
  view.replaceChildren(make("div", { className: "controls" }, ...controls), list);
  fillList(list, query, choose);
}

/** @param {HTMLElement} list @param {URLSearchParams} query @param {(key: string, value: string) => void} choose */
function fillList(list, query, choose) {
  const words = (query.get("search") ?? "").toLowerCase().split(" ");
  const wanted = AXES.map((axis) => /** @type {const} */ ([axis, query.get(axis)])).filter(([, value]) => value);
  const found = cells.filter(
    (cell) => wanted.every(([axis, value]) => cell[axis] === value) && words.every((word) => nameOf(cell).toLowerCase().includes(word)),
  );
  const page = Number(query.get("page")) || 0;
  const shown = found.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);
  const turn = (/** @type {string} */ text, /** @type {number} */ to) =>
    make("button", { disabled: to < 0 || to * PAGE_SIZE >= found.length, onclick: () => choose("page", `${to}`) }, text);
  const range = shown.length ? `${page * PAGE_SIZE + 1} to ${page * PAGE_SIZE + shown.length} of ${found.length}` : "No cell matches";
  const rows = shown.map((cell) => [linkTo(cell), cell.cause ?? cell.status, cell.verdict, cell.tests, cell.coverage]);
  list.replaceChildren(
    make("div", { className: "controls" }, turn("Previous", page - 1), make("span", { id: "range" }, range), turn("Next", page + 1)),
    table(["Cell", "Outcome", "Verdict", "Tests", "Line coverage"], rows),
  );
}

/** @type {Map<Element | null, (details: Details) => void>} */
const waiting = new Map();

/** Called by each cell's script. */
Object.assign(window, { receive: (/** @type {Details} */ details) => waiting.get(document.currentScript)?.(details) });

/** @param {Cell | undefined} cell @returns {Promise<Details | undefined>} */
function load(cell) {
  return new Promise((resolve) => {
    if (!cell || cell.status === "pending") return resolve(undefined);
    const path = [...data.folders[cell.experiment], "suites", ...cell.id.split("/"), "details.js"];
    const script = make("script", { src: `./${path.map(encodeURIComponent).join("/")}` });
    waiting.set(script, resolve);
    script.onload = script.onerror = () => {
      resolve(undefined);
      waiting.delete(script);
      script.remove();
    };
    document.head.append(script);
  });
}

/** @param {HTMLElement} view @param {URLSearchParams} query */
async function showCell(view, query) {
  const [address, cell] = [location.hash, cells.find((one) => nameOf(one) === query.get("name"))];
  view.replaceChildren(make("h2", {}, cell ? nameOf(cell) : "There is no such cell"));
  if (!cell) return;
  const original = cell.original === null ? undefined : cells[cell.original];
  const [own, before] = await Promise.all([load(cell), load(original)]);
  if (address !== location.hash) return;
  const isBad = cell.status !== "ok" || cell.verdict === "not_preserved";
  const outcome = [cell.status, cell.cause, cell.verdict && `verdict: ${cell.verdict}`].filter(Boolean).join(", ");
  const detail = own?.fields.find(([name]) => name === "detail")?.[1] ?? cell.detail ?? "";
  view.append(make("p", { id: "outcome" }, make("strong", { className: isBad ? "bad" : "" }, outcome), ` ${detail}`));

  const pane = (/** @type {Cell} */ of, /** @type {Details | undefined} */ details, /** @type {string | null | undefined} */ other) => {
    const why = of.tests === null ? "There is no suite." : "The suite is not beside this report; `suitelab run --replay` writes it.";
    return make("div", {}, make("h3", {}, of.approach), details?.suite ? code(details.suite, other) : make("p", {}, why));
  };
  const panes = [...(original ? [pane(original, before, own?.suite)] : []), pane(cell, own, before?.suite)];
  view.append(make("div", { className: "pair" }, ...panes));
  if (!own) return;
  if (own.suite && before?.suite) view.append(make("p", { className: "note" }, "Lines that the other side lacks are shaded."));
  const folded = (/** @type {string} */ title, /** @type {Node} */ content, open = false) =>
    view.append(make("details", { open }, make("summary", {}, title), content));
  for (const [title, columns, rows] of own.tables) {
    folded(`${title} (${rows.length})`, table(columns, rows), ["Compile errors", "Losses"].includes(title));
  }
  for (const [title, text] of own.logs) folded(title[0].toUpperCase() + title.slice(1), make("pre", {}, text));
  folded("The record", table(["Field", "Value"], own.fields));
}

/** The address that the list of suites wrote last, which needs no new drawing. */
let listed = "";

function route() {
  if (listed && location.hash === listed) return;
  listed = "";
  const [wanted, query] = location.hash.slice(1).split("?");
  const name = document.getElementById(`view-${wanted}`) ? wanted : "overview";
  for (const view of document.querySelectorAll("main")) view.hidden = view.id !== `view-${name}`;
  for (const tab of /** @type {NodeListOf<HTMLAnchorElement>} */ (document.querySelectorAll("nav a"))) {
    tab.ariaCurrent = tab.hash === `#${name === "cell" ? "suites" : name}` ? "page" : null;
  }
  const show = new Map([["cell", showCell], ["suites", showSuites], ["failures", showFailures]]).get(name);
  show?.(byId(`view-${name}`), new URLSearchParams(query));
}

addEventListener("hashchange", route);
route();
