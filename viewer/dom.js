// Names from files reach the page only as text nodes, through these.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id An input, a select or a button. */
export const control = (id) => /** @type {HTMLInputElement} */ (byId(id));

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {string} id A table's body.
 * @param {(Node | string)[][]} rows Each starts with its heading.
 */
export function fillTable(id, rows) {
  const rowOf = (/** @type {(Node | string)[]} */ cells) =>
    element("tr", "", ...cells.map((cell, i) => element(i === 0 ? "th" : "td", "", cell)));
  byId(id).replaceChildren(...rows.map(rowOf));
}

/** @param {number} count */
export const grouped = (count) => count.toLocaleString("en-US");

/**
 * @param {number} count
 * @param {string} one
 */
export const counted = (count, one, many = `${one}s`) =>
  `${grouped(count)} ${count === 1 ? one : many}`;

/**
 * Shows a command line with a button that copies it, or hides both.
 * @param {string} id
 * @param {string | undefined} command
 */
export function showCommand(id, command) {
  const code = element("code", "", command ?? "");
  const copy = element("button", "", "Copy");
  copy.onclick = async () => {
    getSelection()?.selectAllChildren(code);
    // If the browser refuses, the text is left selected.
    await navigator.clipboard?.writeText(code.textContent).then(
      () => (copy.textContent = "Copied"),
      () => {},
    );
  };
  byId(id).replaceChildren(copy, code);
  byId(id).hidden = command === undefined;
}

/** @param {string} warning */
export function warn(warning) {
  byId("warnings").append(element("li", "", warning));
}

/**
 * Puts a message in place of the picture.
 * @param {unknown} problem
 */
export function giveUp(problem) {
  byId("message").textContent = problem instanceof Error ? problem.message : String(problem);
  document.body.dataset.view = "message";
}

let tasksUnderWay = 0;

/**
 * Marks the page as busy until the result is called.
 * @returns {() => void}
 */
export function startTask() {
  const mark = (/** @type {number} */ change) => {
    tasksUnderWay += change;
    byId("stage").setAttribute("aria-busy", String(tasksUnderWay > 0));
  };
  mark(1);
  return () => mark(-1);
}
