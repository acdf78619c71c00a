"use strict";

/** A search that leaves at most this many rows opens their groups. */
const FEW = 200;

/**
 * @param {string} selector
 * @param {ParentNode} [root]
 * @returns {HTMLElement[]}
 */
function all(selector, root = document) {
  return /** @type {HTMLElement[]} */ ([...root.querySelectorAll(selector)]);
}

/**
 * @param {HTMLElement} row
 * @param {string} name
 * @param {string} wanted
 */
function matches(row, name, wanted) {
  if (name === "revision") return (row.dataset.revision ?? "").includes(wanted);
  if (name !== "check") return row.dataset[name] === wanted;
  const text = `${row.closest(".group")?.querySelector(".heading")?.textContent ?? ""} ${row.textContent}`.toLowerCase();
  return wanted.toLowerCase().split(/\s+/).every((word) => text.includes(word));
}

/** @param {HTMLFormElement} form */
function filter(form) {
  const filters = [...new FormData(form)].filter(([, wanted]) => wanted !== "");
  const rows = all("[data-status]");
  for (const row of rows) row.hidden = !filters.every(([name, wanted]) => matches(row, name, String(wanted)));
  const shown = rows.filter((row) => !row.hidden).length;

  for (const group of all(".list, .list .group")) {
    const left = all("[data-status]:not([hidden])", group).length;
    group.hidden = left === 0;
    if (group instanceof HTMLDetailsElement) {
      group.open = filters.length > 0 && shown <= FEW;
      all(".count", group)[0].textContent = `${left} ${left === 1 ? "check" : "checks"}`;
    }
  }
  all("p", form)[0].hidden = filters.length === 0;
  all("output", form)[0].textContent = `${shown} of ${rows.length} shown`;
}

/** @param {HTMLFormElement} form */
function enableFilters(form) {
  const controls = /** @type {HTMLInputElement[]} */ (all("[name]", form));
  /** @param {Element} source sets a filter with each of its `data-set-*` attributes, and clears the rest */
  const setFrom = (source) => {
    for (const control of controls) control.value = source.getAttribute(`data-set-${control.name}`) ?? "";
    filter(form);
  };
  form.hidden = false;
  form.addEventListener("input", () => filter(form));
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("reset", () => setFrom(form));
  for (const button of all(".figures button, .grid button")) {
    button.addEventListener("click", () => {
      setFrom(button);
      form.parentElement?.scrollIntoView();
      all(".list:not([hidden]) details:not([hidden]) > summary")[0]?.focus({ preventScroll: true });
    });
  }
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === controls[0]) return;
    event.preventDefault();
    controls[0].focus();
  });
}

/** @param {HTMLElement} button */
function enableCopy(button) {
  button.hidden = !navigator.clipboard;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(button.parentElement?.nextElementSibling?.textContent ?? "");
    button.textContent = "Copied";
  });
}

document.querySelectorAll("form").forEach(enableFilters);
all(".copy").forEach(enableCopy);
const linked = document.getElementById(location.hash.slice(1));
if (linked instanceof HTMLDetailsElement) linked.open = true;
