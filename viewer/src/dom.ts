// Names from files reach the page only as text nodes, through these.

export type Child = Node | string;

export const byId = <T extends HTMLElement = HTMLElement>(id: string) =>
  document.getElementById(id) as T;

/** An input, a select or a button. */
export const control = (id: string) => byId<HTMLInputElement>(id);

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: string | Partial<HTMLElementTagNameMap[Tag]>,
  ...children: Child[]
) {
  const made = document.createElement(tag);
  if (typeof properties !== "string") Object.assign(made, properties);
  else if (properties) made.className = properties;
  made.append(...children);
  return made;
}

/** Each row starts with its heading. */
export function fillTable(id: string, rows: Child[][]) {
  const rowOf = (cells: Child[]) =>
    element("tr", "", ...cells.map((cell, i) => element(i === 0 ? "th" : "td", "", cell)));
  byId(id).replaceChildren(...rows.map(rowOf));
}

export function fillList(id: string, lines: string[]) {
  byId(id).replaceChildren(...lines.map((line) => element("li", "", line)));
}

export function fillSelect(id: string, options: [value: string, label: string][], value?: string) {
  byId(id).replaceChildren(...options.map(([own, label]) => new Option(label, own)));
  if (options.some(([own]) => own === value)) control(id).value = value!;
}

/** Shows a command line with a button that copies it, or hides both. */
export function showCommand(id: string, command: string | undefined) {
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

export function download(name: string, blob: Blob) {
  const link = element("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

let tasksUnderWay = 0;

/** Marks the page as busy until the result is called. */
export function startTask() {
  const mark = (change: number) => {
    tasksUnderWay += change;
    document.body.setAttribute("aria-busy", String(tasksUnderWay > 0));
  };
  mark(1);
  return () => mark(-1);
}
