// What both pages share. Text only ever enters a page as a text node.
"use strict";

/** @param {string} id @returns {HTMLElement} */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

const data = JSON.parse(byId("data").textContent ?? "");

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

/** Numbered lines. Those that `other` lacks are marked. @param {string} text @param {string | null} [other] */
function code(text, other) {
  const known = new Set(other?.split("\n").map((line) => line.trim()));
  const block = make("pre", { className: "code", tabIndex: 0 });
  for (const line of text.trimEnd().split("\n")) {
    const isChanged = other && line.trim() && !known.has(line.trim());
    block.append(make("span", { className: isChanged ? "changed" : "" }, `${line}\n`));
  }
  return block;
}
