import { byId, startTask } from "./dom.ts";
import type { Watch } from "./pipeline.ts";
import { capitalized } from "./words.ts";

/** A progress bar with a button that cancels. It shows one piece of work at a time. */
export class Activity {
  readonly #box: HTMLElement;
  #running?: AbortController;

  constructor(id: string) {
    this.#box = byId(id);
    this.#box.querySelector("button")!.onclick = () => this.#running?.abort("cancelled");
  }

  stop() {
    this.#running?.abort("stopped");
  }

  /** Gives "cancelled" if the user has ended the work, and "stopped" if the page has. */
  async run<T>(label: string, work: (watch: Watch) => Promise<T>) {
    this.stop();
    const running = (this.#running = new AbortController());
    const [text, bar] = [this.#box.querySelector("span")!, this.#box.querySelector("progress")!];
    const onProgress = (stage: string, share?: number) => {
      text.textContent = `${capitalized(stage)}…`;
      if (share === undefined) bar.removeAttribute("value");
      else bar.value = share;
    };
    onProgress(label);
    this.#box.hidden = false;
    const finish = startTask();
    const { signal } = running;
    try {
      const result = await work({ signal, onProgress });
      if (!signal.aborted) return result;
    } catch (problem) {
      if (!signal.aborted) throw problem;
    } finally {
      if (this.#running === running) this.#box.hidden = true;
      // What follows the work starts first, so that the page stays busy between the two.
      setTimeout(finish);
    }
    return signal.reason as "cancelled" | "stopped";
  }
}
