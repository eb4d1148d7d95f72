// The view of one cell: its outcome, its suite beside the original, its findings and its logs.

/**
 * @typedef {{name: string, first: number, last: number, original: string | null}} Test
 * @typedef {{suite: string | null, tests?: Test[] | null, losses?: [string, string[]][], starts?: Record<string, number>, fields: [string, Datum][],
 *   tables: [string, string[], Datum[][]][], logs: [string, string][]}} Details
 */

/** @type {Map<Element | null, (details: Details) => void>} */
const waiting = new Map();

/** Called by each cell's script. */
Object.assign(window, { receive: (/** @type {Details} */ details) => waiting.get(document.currentScript)?.(details) });

/** @param {Cell | undefined} cell @returns {Promise<Details | undefined>} */
function load(cell) {
  return new Promise((resolve) => {
    if (!cell || cell.status === "pending") return resolve(undefined);
    const path = [...cell.experiment.folder, "suites", ...cell.id.split("/"), "details.js"];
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
  const address = location.hash;
  const cell = cells.find((one) => nameOf(one) === query.get("name"));
  view.replaceChildren(make("h2", {}, cell ? nameOf(cell) : "There is no such cell"));
  if (!cell) return;
  const original = cell.original === null ? undefined : cells[cell.original];
  const [own, before] = await Promise.all([load(cell), load(original)]);
  if (address !== location.hash) return;
  view.append(...outcomeOf(cell, own, original));
  if (own?.suite && before?.suite) {
    view.append(comparison(before, own, cell.approach));
  } else {
    view.append(make("div", { className: "pair" }, ...(original ? [pane(original, before, cell)] : []), pane(cell, own, cell)));
  }
  if (!own) return;
  const folded = (/** @type {string} */ title, /** @type {Node} */ content, open = false) =>
    view.append(make("details", { open }, make("summary", {}, title), content));
  for (const [title, columns, rows] of own.tables) {
    folded(`${title} (${rows.length})`, table(columns, rows), ["Compile errors", "Losses"].includes(title));
  }
  for (const [title, text] of own.logs) folded(title[0].toUpperCase() + title.slice(1), make("pre", {}, text));
  folded("The record", table(["Field", "Value"], own.fields));
}

/** @param {Cell} cell @param {Details | undefined} details @param {Cell | undefined} original */
function outcomeOf(cell, details, original) {
  const isBad = cell.status !== "ok" || cell.verdict === "not_preserved";
  const outcome = [cell.status, cell.cause, cell.verdict && `verdict: ${cell.verdict}`].filter(Boolean).join(", ");
  const detail = details?.fields.find(([name]) => name === "detail")?.[1] ?? cell.detail ?? "";
  const paragraphs = [make("p", { id: "outcome" }, make("strong", { className: isBad ? "bad" : "" }, outcome), ` ${detail}`)];
  if (cell.lost) paragraphs.push(make("p", { id: "lost" }, cell.lost));
  if (cell.kills !== null) {
    const ofOriginal = original && original.kills !== null ? `, and its original ${original.kills}` : "";
    paragraphs.push(make("p", { id: "kills" }, `It kills ${cell.kills} of ${cell.mutants} mutants${ofOriginal}.`));
  }
  return paragraphs;
}

/** One suite by itself, or why it is not here. @param {Cell} cell @param {Details | undefined} details @param {Cell} opened */
function pane(cell, details, opened) {
  const heading = make("h3", {}, cell.approach);
  if (details?.suite) {
    const listing = code(details.suite);
    for (const [number, faults] of faultsIn(details)) markAsBroken(listing.children[number - 1], faults);
    return make("div", {}, heading, listing);
  }
  if (cell.tests === null) return make("div", {}, heading, make("p", {}, "There is no suite."));
  const imported = cell.experiment.imports.filter(([label]) => label === opened.generator || label === opened.approach);
  const needs = imported.map(([, folder]) => `It is imported from ${folder}, counted from the experiment's file, so that folder must be there first. `);
  const why = make("p", {}, "The suite is not beside this report. ", ...needs, "To write it, run this in the report's folder:");
  return make("div", {}, heading, why, make("pre", { className: "hint" }, commandFor(opened)));
}

/** Replays a cell and its original. @param {Cell} cell */
function commandFor(cell) {
  const filters = [`project=${cell.project}`, `class=${cell.class}`, `repeat=${cell.repeat}`, `approach=${cell.approach}`];
  if (cell.generator) filters.push(`generator=${cell.generator}`);
  if (cell.original !== null) filters.push("approach=original");
  const quoted = (/** @type {string} */ word) => (/^[\w=.@+:-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  return [cell.experiment.replay, ...filters.map((filter) => `--only ${quoted(filter)}`)].join(" ");
}

/** By line, the compiler's errors, and at a test's first line why it did not pass. @param {Details} details */
function faultsIn(details) {
  const rowsOf = (/** @type {string} */ wanted) => {
    const [, columns = [], rows = []] = details.tables.find(([title]) => title === wanted) ?? [];
    return rows.map((row) => Object.fromEntries(columns.map((name, at) => [name, row[at]])));
  };
  /** @type {Map<number, string[]>} */
  const faults = new Map();
  const add = (/** @type {number} */ line, /** @type {string} */ text) => faults.set(line, [...(faults.get(line) ?? []), text]);
  for (const { file, line, message } of rowsOf("Compile errors")) {
    const start = details.starts?.[`${file}`.split("/").pop() ?? ""];
    if (start) add(start + Number(line) - 1, `Does not compile: ${message}`);
  }
  for (const { test, result, message } of rowsOf("Tests").filter(({ result }) => !["passed", "skipped"].includes(`${result}`))) {
    const place = details.tests?.find(({ name }) => name === `${test}`.split("[")[0]);
    if (place) add(place.first, `${test} ${`${result}`.replace("_", " ")}${message ? `: ${message}` : ""}`);
  }
  return faults;
}

/** @param {Element | undefined} line @param {string[]} faults */
function markAsBroken(line, faults) {
  line?.classList.add("broken");
  line?.append(...faults.map((fault) => make("span", { className: "bad" }, fault)));
}
