// A rating page: one task at a time, saved in the browser as it goes, and exported as CSV.

/**
 * @typedef {{key: string, question: string, lowest: string, highest: string}} Scale
 * @typedef {{id: string, heading: string, description: string, versions: string[]}} Task
 */

/** @type {{study: string, evaluator: string, scales: Scale[], tasks: Task[]}} */
const { study, evaluator, scales, tasks } = data;
const STORAGE_KEY = `suitelab ${study} ${evaluator}`;
const LETTERS = "ABCDEFGH";

/** By `task version field`, and the task in view as `at`. @type {Record<string, string>} */
let answers = {};

/** @param {() => void} action */
function withStorage(action) {
  try {
    action();
  } catch {
    byId("warning").textContent = "This browser keeps nothing for this page. Export your ratings before you close it.";
  }
}

function restore() {
  withStorage(() => (answers = JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "{}")));
}

/** @param {string} name @param {string} value */
function answer(name, value) {
  answers[name] = value;
  withStorage(() => localStorage.setItem(STORAGE_KEY, JSON.stringify(answers)));
  showProgress();
}

/** @param {Task} task */
function isDone(task) {
  return task.versions.every((_, at) => scales.every((scale) => answers[`${task.id} ${LETTERS[at]} ${scale.key}`]));
}

function showProgress() {
  const at = Number(answers.at ?? 0);
  const button = (/** @type {Task} */ task, /** @type {number} */ to) =>
    make("button", { disabled: to === at, onclick: () => goTo(to) }, `${task.id}${isDone(task) ? " ✓" : ""}`);
  const done = make("strong", { id: "done" }, `${tasks.filter(isDone).length} of ${tasks.length} tasks are done`);
  byId("progress").replaceChildren(...tasks.map(button), done, make("button", { id: "export", onclick: download }, "Export CSV"));
}

/** @param {string} name @param {Scale} scale */
function question(name, scale) {
  const choice = (/** @type {string} */ value) => {
    const input = make("input", { type: "radio", name, value, checked: answers[name] === value, onchange: () => answer(name, value) });
    return make("label", {}, input, ` ${value}${{ 1: ` (${scale.lowest})`, 5: ` (${scale.highest})` }[value] ?? ""}`);
  };
  return make("fieldset", {}, make("legend", {}, scale.question), ...["1", "2", "3", "4", "5"].map(choice));
}

/** @param {number} at */
function goTo(at) {
  answer("at", `${at}`);
  const task = tasks[at];
  const version = (/** @type {string} */ text, /** @type {number} */ index) => {
    const prefix = `${task.id} ${LETTERS[index]}`;
    const comment = make("textarea", { rows: 2, name: `${prefix} comment`, value: answers[`${prefix} comment`] ?? "" });
    comment.oninput = () => answer(comment.name, comment.value);
    const questions = scales.map((scale) => question(`${prefix} ${scale.key}`, scale));
    return make("div", {}, make("h3", {}, `Version ${LETTERS[index]}`), code(text), ...questions, make("label", {}, "Comment (optional)", comment));
  };
  const isLast = at + 1 === tasks.length;
  const next = make("button", { id: "next", onclick: isLast ? download : () => goTo(at + 1) }, isLast ? "Export CSV" : "Next task");
  byId("task").replaceChildren(
    make("h2", {}, `Task ${task.id}: ${task.heading}`),
    make("p", { className: "note" }, task.description),
    make("div", { className: "pair" }, ...task.versions.map(version)),
    make("div", { className: "controls" }, next),
  );
  scrollTo(0, 0);
}

function download() {
  const fields = [...scales.map((scale) => scale.key), "comment"];
  const rows = tasks.flatMap((task) =>
    task.versions.map((_, at) => [study, evaluator, task.id, LETTERS[at], ...fields.map((field) => answers[`${task.id} ${LETTERS[at]} ${field}`] ?? "")]),
  );
  // A spreadsheet would run a cell that starts with one of these.
  const quoted = (/** @type {string} */ text) => `"${text.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
  const lines = [["study", "evaluator", "task", "version", ...fields], ...rows].map((row) => `${row.map(quoted).join(",")}\r\n`);
  const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  make("a", { href, download: `ratings-${evaluator}.csv` }).click();
}

// Another tab of this page would otherwise lose its answers to this one.
addEventListener("storage", restore);
restore();
goTo(Number(answers.at ?? 0));
