// The contents of the views of tables and figures, and a link to each of them.

/** @param {string} view */
function addContents(view) {
  const entry = (/** @type {HTMLElement} */ section) => {
    const heading = /** @type {HTMLElement} */ (section.querySelector("h2"));
    const linkHere = () => link(view, { at: section.dataset.name ?? "" }, heading.textContent ?? "");
    heading.replaceChildren(linkHere());
    return make("li", {}, linkHere());
  };
  const main = byId(`view-${view}`);
  main.prepend(make("ul", { className: "contents" }, ...[...main.querySelectorAll("section")].map(entry)));
}

/** Where the section that the address names begins, or else the top of the page. */
function startOfNamedSection() {
  const name = new URLSearchParams(location.hash.split("?")[1]).get("at");
  const sections = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("main:not([hidden]) section"));
  const section = [...sections].find((one) => (one.dataset.name ?? one.id) === name);
  return section ? section.getBoundingClientRect().top + scrollY : 0;
}
