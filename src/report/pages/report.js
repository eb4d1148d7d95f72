// Chooses the report's view. The address holds the view, so that the back button and links work.

function route() {
  const [wanted, query] = location.hash.slice(1).split("?");
  const name = document.getElementById(`view-${wanted}`) ? wanted : "overview";
  for (const view of document.querySelectorAll("main")) view.hidden = view.id !== `view-${name}`;
  for (const tab of /** @type {NodeListOf<HTMLAnchorElement>} */ (document.querySelectorAll("nav a"))) {
    tab.ariaCurrent = tab.hash === `#${name === "cell" ? "suites" : name}` ? "page" : null;
  }
  const show = new Map([["cell", showCell], ["suites", showSuites], ["failures", showFailures]]).get(name);
  return show?.(byId(`view-${name}`), new URLSearchParams(query));
}

document.querySelectorAll("table").forEach(linkRowsToSuites);
["tables", "figures"].forEach(addContents);
addEventListener("hashchange", () => atLastPosition(route));
atLastPosition(route);
