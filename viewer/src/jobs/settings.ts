// A job's form. It checks nothing: the library does, and its message goes under the field.

import { type Argument, flagOf } from "../asset.ts";
import { element } from "../dom.ts";
import { pathOfText } from "../paths.ts";
import { capitalized } from "../words.ts";
import { type Job, optionLabels, unofferedOptions, type VerbOption } from "./jobs.ts";

const typedChoice = "a number…";

class Field {
  readonly row: HTMLElement;
  readonly #problem = element("p", { className: "problem", role: "alert" });
  /** An option may take words, other values, or both. */
  readonly #select?: HTMLSelectElement;
  readonly #input?: HTMLInputElement;

  constructor(
    readonly option: VerbOption,
    value: string,
  ) {
    const { name, type, choices, help } = option;
    const id = `option-${name}`;
    const hasOnlyWords = type === "choice" || type === "boolean";
    if (type === "flag")
      this.#input = element("input", { id, type: "checkbox", checked: value === "yes" });
    else if (!hasOnlyWords)
      this.#input = element("input", {
        id,
        type: "text",
        value,
        placeholder: option.default ?? "",
        spellcheck: false,
      });
    if (choices.length > 0 && type !== "text") {
      const words = choices
        .filter((word) => word !== option.default)
        .concat(hasOnlyWords ? [] : typedChoice);
      this.#select = element(
        "select",
        { id },
        new Option(option.default ?? "default", ""),
        ...words.map((word) => new Option(word)),
      );
      this.#select.value = value;
    }
    if (this.#select && this.#input) this.#offerNumber(this.#select, this.#input);
    const label = element(
      "label",
      { htmlFor: id },
      optionLabels[name] ?? capitalized(name.replaceAll("_", " ")),
    );
    const controls = [this.#select, this.#input].filter((each) => each !== undefined);
    this.row = element(
      "div",
      { className: "field", title: help },
      label,
      element("span", "", ...controls),
      element("p", "help", help),
      this.#problem,
    );
  }

  #offerNumber(select: HTMLSelectElement, input: HTMLInputElement) {
    const value = this.option.name === "cache" ? "16" : "1";
    Object.assign(input, {
      id: `${select.id}-number`,
      ariaLabel: "Number",
      placeholder: "",
      hidden: true,
      value,
    });
    select.addEventListener("input", () => (input.hidden = select.value !== typedChoice));
  }

  /** Empty if the option is left out. */
  get value() {
    if (this.#select && this.#select.value !== typedChoice) return this.#select.value;
    const input = this.#input!;
    return input.type === "checkbox" ? (input.checked ? "yes" : "") : input.value.trim();
  }

  set value(value: string) {
    (this.#select ?? this.#input!).value = value;
  }

  /** Beside a word that asks for a number, an empty field is a bad value. */
  get isGiven() {
    return this.value !== "" || this.#select?.value === typedChoice;
  }

  /** Only one that is about this option. */
  showProblem(message: string) {
    const start = `${flagOf(this.option.name)}: `;
    const isOwn = message.startsWith(start);
    this.#problem.textContent = isOwn ? `This ${message.slice(start.length)}` : "";
    this.#input?.setAttribute("aria-invalid", String(isOwn));
    if (isOwn) this.row.closest("details")?.setAttribute("open", "");
  }
}

export class Settings {
  readonly fields: Field[];
  readonly elements: HTMLElement[];

  constructor(job: Job, options: VerbOption[]) {
    const inFront = job.fields.map(
      ([name, value]) =>
        new Field(
          options.find((option) => option.name === name)!,
          value,
        ),
    );
    const others = options
      .filter(
        ({ name, operand, type }) =>
          !operand && type !== "path" && !unofferedOptions.includes(name),
      )
      .filter(({ name }) => !job.fields.some(([own]) => own === name))
      .map((option) => new Field(option, ""));
    this.fields = [...inFront, ...others];
    const more = element(
      "details",
      "",
      element("summary", "", "More options"),
      ...others.map(({ row }) => row),
    );
    this.elements = [...inFront.map(({ row }) => row), more];
  }

  field(name: string) {
    return this.fields.find(({ option }) => option.name === name);
  }

  arguments(): Argument[] {
    return this.fields
      .filter(({ isGiven }) => isGiven)
      .map(({ option, value }) => [option.name, pathOfText(value)]);
  }

  flags() {
    return this.fields
      .filter(({ option }) => option.type === "flag")
      .map(({ option }) => option.name);
  }

  /** An empty message clears the last. */
  showProblem(message: string) {
    for (const field of this.fields) field.showProblem(message);
  }
}
