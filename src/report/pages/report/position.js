// Keeps each history entry's scroll position and open sections, through Back, Forward and a reload.

/** The name under which the entry in view is kept. It is empty while a view is being drawn. */
let entry = "";

function sectionsInView() {
  return [...document.querySelectorAll("main:not([hidden]) details")].map((section) => /** @type {HTMLDetailsElement} */ (section));
}

function savePosition() {
  // After Back or a link, the old view can still scroll before the new one is drawn.
  if (!entry || history.state !== entry) return;
  const position = { page: scrollY, diff: document.getElementById("diff")?.scrollTop ?? 0, open: sectionsInView().map((section) => section.open) };
  try {
    sessionStorage.setItem(entry, JSON.stringify(position));
  } catch {
    // A browser that keeps nothing shows each view from its top.
  }
}

/** @param {string} name @returns {{page: number, diff: number, open: boolean[]} | null} */
function savedPosition(name) {
  try {
    return JSON.parse(sessionStorage.getItem(name) ?? "null");
  } catch {
    return null;
  }
}

/** Draws a view, and puts the reader back where they were in it. @param {() => void | Promise<void>} draw */
async function atLastPosition(draw) {
  entry = "";
  if (!history.state) history.replaceState(`suitelab ${Math.random()}`, "");
  const name = history.state;
  await draw();
  await Promise.allSettled([...document.querySelectorAll("main:not([hidden]) img")].map((image) => /** @type {HTMLImageElement} */ (image).decode()));
  await storageIsReady;
  if (history.state !== name) return;
  const position = savedPosition(name);
  sectionsInView().forEach((section, at) => (section.open = position?.open[at] ?? section.open));
  document.getElementById("diff")?.scrollTo(0, position?.diff ?? 0);
  scrollTo(0, position?.page ?? startOfNamedSection());
  entry = name;
}

history.scrollRestoration = "manual";
for (const event of ["scroll", "toggle", "click", "pagehide"]) addEventListener(event, savePosition, true);
