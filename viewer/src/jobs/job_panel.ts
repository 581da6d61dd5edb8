import type { Table } from "../../../bindings/npm/verb_options.js";
import { Activity } from "../activity.ts";
import type { Asset } from "../asset.ts";
import { byId, control, element, fillSelect, startTask } from "../dom.ts";
import { extensionOf } from "../paths.ts";
import { call } from "../pipeline.ts";
import { capitalized, messageOf } from "../words.ts";
import type { Drawing } from "../worker/answers.ts";
import { formatNames, formatsOf, type Job, jobs, usualFormat } from "./jobs.ts";
import { showNoResult, showResult } from "./result.ts";
import { type Outcome, runJob } from "./running.ts";
import { Settings } from "./settings.ts";
import { summarize } from "./summary.ts";

/** Above so many triangles, a job starts at the lowest effort. */
const mostForNormalEffort = 500_000;
/** A job waits so many milliseconds for the next letter. */
const typingPause = 300;

export interface JobListener {
  /** The user has chosen another job, or none. */
  onChosen(job: Job | undefined): void;
  /** With none, the last one no longer stands. */
  onOutcome(outcome: Outcome | undefined): void;
}

let table: Promise<Table> | undefined;

/** Keeps a job's result up with its settings. */
export class JobPanel {
  readonly #activity = new Activity("job-progress");
  /** By the job's name, for the present mesh. */
  #settings = new Map<string, Settings>();
  #subject?: { asset: Asset; drawing: Drawing; table: Table };
  #name = "";
  #finishPause?: () => void;

  constructor(private readonly listener: JobListener) {
    const choices = ["", ...Object.keys(jobs)].map((name) => {
      const radio = element("input", { type: "radio", name: "job", id: `job-${name || "none"}` });
      radio.onchange = () => {
        this.#choose(name);
        listener.onChosen(this.job);
      };
      return element("label", "", radio, capitalized(name || "none"));
    });
    byId("jobs").append(...choices);
    byId("settings").oninput = ({ target }) => this.#onInput(target as HTMLInputElement);
    byId("format").oninput = byId("run-again").onclick = () => this.#run();
  }

  get job(): Job | undefined {
    return jobs[this.#name];
  }

  static async table() {
    return (table ??= call("list_verbs", {}).then(({ answer }) => JSON.parse(answer.json)));
  }

  start(asset: Asset, drawing: Drawing, verbs: Table, name: string) {
    this.#subject = { asset, drawing, table: verbs };
    this.#settings = new Map();
    this.#choose(name);
  }

  stop() {
    this.#finishPause?.();
    this.#activity.stop();
  }

  #choose(name: string) {
    const { asset, drawing, table: verbs } = this.#subject!;
    this.#name = name;
    const { job } = this;
    control(`job-${name || "none"}`).checked = true;
    byId("job-about").textContent =
      job?.about ?? "Choose a job to see its result beside the original, and to save it.";
    byId("job-body").hidden = !job;
    if (job) {
      if (!this.#settings.has(name)) {
        const settings = new Settings(
          job,
          verbs.verbs.find((verb) => verb.name === job.verb)!.options,
        );
        const effort = settings.field("effort");
        if (effort && drawing.triangles > mostForNormalEffort) effort.value = "fast";
        this.#settings.set(name, settings);
      }
      byId("settings").replaceChildren(...this.#settings.get(name)!.elements);
      const formats = formatsOf(job).map((format): [string, string] => [
        format,
        `.${format}: ${formatNames[format]}`,
      ]);
      fillSelect(
        "format",
        formats,
        usualFormat(job, extensionOf(asset.input), drawing.hasLooks !== 0),
      );
    }
    this.listener.onOutcome(undefined);
    void this.#run();
  }

  #onInput({ id, type, value }: HTMLInputElement) {
    // A console's limits are for the arrays of a C header.
    if (id === "option-target" && value) control("format").value = "h";
    if (type !== "text") return void this.#run();
    this.#markStale();
    const finishTask = startTask();
    const timer = setTimeout(() => this.#run(), typingPause);
    this.#finishPause = () => {
      this.#finishPause = undefined;
      clearTimeout(timer);
      setTimeout(finishTask);
    };
  }

  /** From now on, nothing can be saved until it has been made anew. */
  #markStale() {
    this.stop();
    control("save").disabled = true;
    byId("run-again").hidden = true;
    byId("bench").classList.add("stale");
  }

  async #run() {
    this.#markStale();
    const [{ job }, { asset, drawing }] = [this, this.#subject!];
    const settings = this.#settings.get(this.#name);
    settings?.showProblem("");
    if (!job || !settings) return this.#end("");
    try {
      const outcome = await this.#activity.run("reading", (watch) =>
        runJob(asset, job, control("format").value, settings.arguments(), settings.flags(), watch),
      );
      if (outcome === "stopped") return;
      if (outcome === "cancelled") {
        byId("run-again").hidden = false;
        return this.#end("Cancelled");
      }
      const hasTakenImages = drawing.linksImages !== 0 && extensionOf(outcome.output) === "glb";
      showResult(
        asset,
        outcome,
        summarize(outcome.report, job.verb, { drawnTriangles: drawing.triangles, hasTakenImages }),
      );
      byId("bench").classList.remove("stale");
      this.listener.onOutcome(outcome);
    } catch (problem) {
      settings.showProblem(messageOf(problem));
      this.#end(messageOf(problem), "problem");
    }
  }

  #end(headline: string, className?: string) {
    showNoResult(headline, className);
    byId("bench").classList.remove("stale");
    this.listener.onOutcome(undefined);
  }
}
