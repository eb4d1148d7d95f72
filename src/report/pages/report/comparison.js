// A rewrite beside its original, test against paired test. Both sides are one table, so they scroll together.

/** @typedef {Test & {lines: Line[]}} Listing */

/** A suite's tests with their lines, and the lines outside them. @param {Details} details */
function takeApart(details) {
  const faults = faultsIn(details);
  const lines = (details.suite ?? "").trimEnd().split("\n").map((text, index) => ({ number: index + 1, text, faults: faults.get(index + 1) }));
  const tests = (details.tests ?? []).map((test) => ({ ...test, lines: lines.slice(test.first - 1, test.last) }));
  const inTests = new Set(tests.flatMap((test) => test.lines));
  return { tests, others: lines.filter((line) => !inTests.has(line) && line.text.trim()) };
}

/**
 * Each original test's counterpart: the one that `verify` found or, where it did not run, the one
 * with the same name or the most words in common.
 * @param {Listing[]} before @param {Listing[]} after
 */
function pairTests(before, after) {
  /** @type {Map<Listing, Listing>} */
  const pairs = new Map();
  const free = new Set(after);
  const pairBy = (/** @type {(one: Listing, other: Listing) => number} */ fit) => {
    const open = before.filter((one) => !pairs.has(one));
    const options = open.flatMap((one) => [...free].map((other) => ({ one, other, score: fit(one, other) })).filter(({ score }) => score > 0));
    for (const { one, other } of options.sort((first, second) => second.score - first.score)) {
      if (!pairs.has(one) && free.delete(other)) pairs.set(one, other);
    }
  };
  pairBy((one, other) => Number(other.original === one.name));
  pairBy((one, other) => Number(other.name === one.name));
  if (after.every((test) => !test.original)) {
    const words = new Map([...before, ...after].map((test) => [test, wordsOf(test.lines.map((line) => line.text).join(" "))]));
    pairBy((one, other) => likeness(words.get(one) ?? new Set(), words.get(other) ?? new Set()) - LEAST_LIKENESS);
  }
  return { pairs, added: [...free] };
}

/** @param {Line | undefined} left @param {Line | undefined} right */
function kindOfRow(left, right) {
  const [before, after] = [left?.text.trim() ?? "", right?.text.trim() ?? ""];
  if (before === after) return "same";
  if (!after) return "removed";
  return before ? "changed" : "added";
}

/** @param {string} title @param {Line[]} before @param {Line[]} after @param {string[]} losses */
function sectionOf(title, before, after, losses = []) {
  const heading = make("th", { colSpan: 4 }, title, ...losses.map((loss) => make("div", { className: "bad" }, loss)));
  const section = make("tbody", { className: losses.length ? "loses" : "" }, make("tr", {}, heading));
  const side = (/** @type {Line | undefined} */ line, /** @type {string} */ className) => {
    const text = make("td", { className }, line?.text ?? "");
    if (line?.faults) markAsBroken(text, line.faults);
    return [make("td", { className: "line" }, `${line?.number ?? ""}`), text];
  };
  let previous = "same";
  for (const [left, right] of align(before, after)) {
    const kind = kindOfRow(left, right);
    const startsChange = kind !== "same" && previous === "same";
    section.append(make("tr", { className: startsChange ? `${kind} change` : kind }, ...side(left, "before"), ...side(right, "after")));
    previous = kind;
  }
  return section;
}

/** Buttons that walk through the elements of one kind. @param {HTMLElement} box @param {string} what @param {string} selector */
function jumps(box, what, selector) {
  const targets = [...box.querySelectorAll(selector)];
  const place = make("span", { id: `at-${what}` }, `${targets.length} in all`);
  let at = -1;
  const jump = (/** @type {number} */ step) => {
    at = (Math.max(at + step, -1) + targets.length) % targets.length;
    box.querySelector(".current")?.classList.remove("current");
    targets[at].classList.add("current");
    box.scrollTop += targets[at].getBoundingClientRect().top - box.getBoundingClientRect().top - box.clientHeight / 5;
    place.textContent = `${at + 1} of ${targets.length}`;
  };
  const previous = make("button", { id: `previous-${what}`, onclick: () => jump(-1) }, `Previous ${what}`);
  const next = make("button", { id: `next-${what}`, onclick: () => jump(1) }, `Next ${what}`);
  return targets.length ? [previous, next, place] : [];
}

/** @param {Details} original @param {Details} rewrite @param {string} approach */
function comparison(original, rewrite, approach) {
  const before = takeApart(original);
  const after = takeApart(rewrite);
  const { pairs, added } = pairTests(before.tests, after.tests);
  const losses = new Map(rewrite.losses);
  const ofTests = before.tests.map((test) => {
    const other = pairs.get(test);
    const title = !other ? `${test.name} has no counterpart` : other.name === test.name ? test.name : `${test.name} → ${other.name}`;
    return sectionOf(title, test.lines, other?.lines ?? [], losses.get(test.name));
  });
  const columns = make("colgroup", {}, ...["line", "", "line", ""].map((className) => make("col", { className })));
  const sides = make("thead", {}, make("tr", {}, make("th", { colSpan: 2 }, "original"), make("th", { colSpan: 2 }, approach)));
  const sections = [
    sectionOf("Outside the tests", before.others, after.others),
    ...ofTests,
    ...added.map((test) => sectionOf(`${test.name} is new`, [], test.lines)),
  ];
  const box = make("div", { id: "diff", tabIndex: 0 }, make("table", {}, columns, sides, ...sections));
  const legend = ["removed", "added", "changed"].map((kind) => make("span", { className: `key ${kind}` }, kind));
  return make("div", {}, make("div", { className: "controls" }, ...jumps(box, "change", ".change"), ...jumps(box, "loss", ".loses"), ...jumps(box, "fault", ".broken"), ...legend), box);
}
