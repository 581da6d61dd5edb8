import { byId } from "../dom.ts";

/** A button that plays and pauses. */
export class Player {
  readonly #button: HTMLElement;
  #frame = 0;

  constructor(id: string) {
    this.#button = byId(id);
  }

  /** `advance` is given the seconds that have passed, and returns false at the end. */
  follow(start: () => void, advance: (seconds: number) => boolean) {
    this.#button.onclick = () => {
      if (this.#frame) return this.pause();
      start();
      let then = performance.now();
      const step = () => {
        const now = performance.now();
        if (advance((now - then) / 1000)) this.#frame = requestAnimationFrame(step);
        else this.pause();
        then = now;
      };
      this.#button.textContent = "Pause";
      step();
    };
  }

  pause() {
    cancelAnimationFrame(this.#frame);
    this.#frame = 0;
    this.#button.textContent = "Play";
  }
}
