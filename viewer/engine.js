// The page's side of a worker.

import { byId } from "./dom.js";

/**
 * @typedef {import("./worker.js").Operations} Operations
 * @typedef {Parameters<Operations["open"]>} EngineSource
 */

const workerAddress = URL.createObjectURL(
  new Blob([`"use strict";${byId("worker").textContent}`], { type: "text/javascript" }),
);

export class Engine {
  #worker = new Worker(workerAddress);
  /** @type {{resolve: (result: any) => void, reject: (error: Error) => void}[]} */
  #waiting = [];

  /**
   * @param {EngineSource} source
   * @param {(triangles: number) => void} [onProgress]
   */
  constructor(source, onProgress) {
    this.#worker.onmessage = ({ data }) => {
      if ("progress" in data) onProgress?.(data.progress);
      else if ("error" in data) this.#fail(data.error);
      else this.#waiting.shift()?.resolve(data.result);
    };
    this.#worker.onerror = () => this.#fail(new Error("This browser does not start the worker."));
    // The first request hears of a failure.
    this.ask("open", ...source).catch(() => {});
  }

  /**
   * @template {keyof Operations} Name
   * @param {Name} name
   * @param {Parameters<Operations[Name]>} parameters
   * @returns {Promise<Awaited<ReturnType<Operations[Name]>>>}
   */
  ask(name, ...parameters) {
    if (this.failure) return Promise.reject(this.failure);
    this.#worker.postMessage({ name, parameters });
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }

  get isBusy() {
    return this.#waiting.length > 0;
  }

  /** Ends the work at once. What was asked is never answered. */
  stop() {
    this.#worker.terminate();
    this.#waiting = [];
  }

  /** @param {Error} error */
  #fail(error) {
    this.failure = error;
    for (const { reject } of this.#waiting) reject(error);
    this.stop();
  }
}
