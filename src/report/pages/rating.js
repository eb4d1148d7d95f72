// A rating page: one task at a time, saved in the browser as it goes, and exported as CSV.

/**
 * @typedef {{key: string, question: string, options: [string, string][]}} Question
 * @typedef {{id: string, heading: string, description: string, code: string | null, versions: string[]}} Task
 */

/** @type {{study: string, evaluator: string, of_evaluator: Question[], of_tasks: Question[], of_versions: Question[], tasks: Task[]}} */
const { study, evaluator, of_evaluator: ofEvaluator, of_tasks: ofTasks, of_versions: ofVersions, tasks } = data;
const STORAGE_KEY = `suitelab ${study} ${evaluator}`;
const LETTERS = "ABCDEFGH";
const PROFILE = ofEvaluator.map(({ key }) => key);
const FIELDS = [...(ofVersions.length ? ofVersions : ofTasks).map(({ key }) => key), "comment"];
const chooser = make("input", { type: "file", id: "load", accept: ".csv", onchange: loadExport });
const loading = make("label", {}, "Load an export ", chooser);

/** By `task version key`, `task key` or `key`, and the task last opened as `at`. @type {Record<string, string>} */
let answers = {};
/** The task that this tab shows. Another tab may show another. */
let taskInView = 0;
/** Once saving has failed, what is stored is older than `answers`. */
let isStorageWorking = true;

/** @param {() => void} action */
function withStorage(action) {
  try {
    action();
  } catch {
    isStorageWorking = false;
    byId("warning").textContent = "This browser keeps nothing for this page. Export your ratings before you close it.";
  }
}

function restore() {
  if (isStorageWorking) withStorage(() => (answers = JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "{}")));
}

function showAnswersOfOtherTabs() {
  restore();
  for (const input of document.querySelectorAll("input")) input.checked = answers[input.name] === input.value;
  for (const comment of document.querySelectorAll("textarea")) {
    const text = answers[comment.name] ?? "";
    if (comment.value !== text) comment.value = text;
  }
  showProgress();
}

/** @param {string} name @param {string} value */
function answer(name, value) {
  // Another tab may have answered since this one last looked.
  restore();
  answers[name] = value;
  withStorage(() => localStorage.setItem(STORAGE_KEY, JSON.stringify(answers)));
  showProgress();
}

/** @param {Task} task */
function isDone(task) {
  const names = task.versions.flatMap((_, at) => ofVersions.map(({ key }) => `${task.id} ${LETTERS[at]} ${key}`));
  return [...names, ...ofTasks.map(({ key }) => `${task.id} ${key}`)].every((name) => answers[name]);
}

function showProgress() {
  const button = (/** @type {Task} */ task, /** @type {number} */ to) =>
    make("button", { disabled: to === taskInView, onclick: () => goTo(to) }, `${task.id}${isDone(task) ? " ✓" : ""}`);
  const done = make("strong", { id: "done" }, `${tasks.filter(isDone).length} of ${tasks.length} tasks are done`);
  byId("progress").replaceChildren(...tasks.map(button), done, make("button", { id: "export", onclick: download }, "Export CSV"), loading);
}

/** The export's answers replace those that the page has for the same questions. */
async function loadExport() {
  const found = answersIn((await chooser.files?.[0]?.text()) ?? "", { study, evaluator, profile: PROFILE, fields: FIELDS });
  chooser.value = "";
  byId("warning").textContent = found ? "" : `That file is not an export of this study by ${evaluator}. Nothing was loaded.`;
  for (const [name, value] of Object.entries(found ?? {})) answer(name, value);
  goTo(taskInView);
}

/** @param {string} prefix @param {Question[]} questions */
function ask(prefix, questions) {
  return questions.map(({ key, question, options }) => {
    const name = `${prefix}${key}`;
    const choices = options.map(([value, label]) => {
      const input = make("input", { type: "radio", name, value, checked: answers[name] === value, onchange: () => answer(name, value) });
      return make("label", {}, input, ` ${label}`);
    });
    return make("fieldset", {}, make("legend", {}, question), ...choices);
  });
}

/** Nothing, if there is no question to comment on. @param {string} prefix @param {Question[]} questions */
function askWithComment(prefix, questions) {
  const comment = make("textarea", { rows: 2, name: `${prefix}comment`, value: answers[`${prefix}comment`] ?? "" });
  comment.oninput = () => answer(comment.name, comment.value);
  return questions.length ? [...ask(prefix, questions), make("label", {}, "Comment (optional)", comment)] : [];
}

/** @param {number} at */
function goTo(at) {
  taskInView = at;
  answer("at", `${at}`);
  const task = tasks[at];
  const version = (/** @type {string} */ text, /** @type {number} */ index) =>
    make("div", {}, make("h3", {}, `Version ${LETTERS[index]}`), code(text), ...askWithComment(`${task.id} ${LETTERS[index]} `, ofVersions));
  const isLast = at + 1 === tasks.length;
  const next = make("button", { id: "next", onclick: isLast ? download : () => goTo(at + 1) }, isLast ? "Export CSV" : "Next task");
  byId("task").replaceChildren(
    ...(at === 0 ? ask("", ofEvaluator) : []),
    make("h2", {}, `Task ${task.id}: ${task.heading}`),
    make("p", { className: "note" }, task.description),
    ...(task.code ? [code(task.code)] : []),
    make("div", { className: "pair" }, ...task.versions.map(version)),
    ...askWithComment(`${task.id} `, ofTasks),
    make("div", { className: "controls" }, next),
  );
  scrollTo(0, 0);
}

function download() {
  restore();
  const open = tasks.filter((task) => !isDone(task)).map(({ id }) => id);
  const unfinished = `This export is unfinished. Answers are missing in these tasks: ${open.join(", ")}. Export again when they are done.`;
  if (open.length || isStorageWorking) byId("warning").textContent = open.length ? unfinished : "";
  // So that a report can tell which of two exports is the later.
  const exported = new Date().toISOString();
  const row = (/** @type {string[]} */ ...place) => [
    ...[study, evaluator, ...place],
    ...[...PROFILE, ...FIELDS.map((field) => [...place, field].join(" "))].map((name) => answers[name] ?? ""),
    exported,
  ];
  const rows = tasks.flatMap((task) => (ofVersions.length ? task.versions.map((_, at) => row(task.id, LETTERS[at])) : [row(task.id)]));
  const header = ["study", "evaluator", "task", ...(ofVersions.length ? ["version"] : []), ...PROFILE, ...FIELDS, "exported"];
  // A spreadsheet would run a cell that starts with one of these.
  const quoted = (/** @type {string} */ text) => `"${text.replace(/^[=+\-@\t\r]/, "'$&").replaceAll('"', '""')}"`;
  const lines = [header, ...rows].map((line) => `${line.map(quoted).join(",")}\r\n`);
  const href = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  make("a", { href, download: `ratings-${evaluator}.csv` }).click();
  if (open.length) scrollTo(0, 0);
}

storageIsReady.then(() => {
  addEventListener("storage", showAnswersOfOtherTabs);
  document.addEventListener("visibilitychange", showAnswersOfOtherTabs);
  restore();
  goTo(Number(answers.at ?? 0));
});
