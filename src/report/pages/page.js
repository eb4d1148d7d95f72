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

/** Numbered lines. @param {string} text */
function code(text) {
  const lines = text.trimEnd().split("\n");
  return make("pre", { className: "code", tabIndex: 0 }, ...lines.map((line) => make("span", {}, `${line}\n`)));
}
