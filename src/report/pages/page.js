// What both pages share. Text only ever enters a page as a text node.
"use strict";

/** @param {string} id @returns {HTMLElement} */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

const data = JSON.parse(byId("data").textContent ?? "");

/**
 * No script may use `localStorage` or `sessionStorage` before this has resolved. If a page asks for them before Chromium's
 * main process has registered it, which can be after `load`, the tab gets an empty storage that is never saved, and no error.
 * The question about locks is asked only because its answer comes after that registration.
 */
const storageIsReady = Promise.allSettled([navigator.locks?.query()]);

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
