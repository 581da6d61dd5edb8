// Runs one call of the library at a time, away from the page's thread.

import type { Files, Path } from "../paths.ts";
import { messageOf } from "../words.ts";
import { MemoryDisk } from "./disk.ts";
import { callLibrary } from "./library.ts";

export interface Request {
  module: WebAssembly.Module;
  name: string;
  values: Record<string, Uint8Array>;
  files: Files;
  /** The working folder, and then any others that must exist. */
  folders: Path[];
}

export type Reply =
  { stage: string; share?: number } | { answer: unknown; written: Files } | { error: string };

const reply = (message: Reply, transfer: ArrayBuffer[] = []) => postMessage(message, { transfer });

function progressListener() {
  const millisecondsBetween = 50;
  let [stage, total, done, then] = ["", 0, 0, 0];
  return {
    onStage(name: string, size: number) {
      [stage, total, done] = [name, size, 0];
      reply({ stage });
    },
    onProgress(amount: number) {
      done += amount;
      if (total === 0 || performance.now() < then + millisecondsBetween) return;
      then = performance.now();
      reply({ stage, share: done / total });
    },
  };
}

addEventListener("message", async ({ data }: MessageEvent<Request>) => {
  try {
    const disk = new MemoryDisk(data.files, data.folders[0], data.folders.slice(1));
    const { answer, buffers } = await callLibrary(
      data.module,
      data.name,
      data.values,
      disk,
      progressListener(),
    );
    reply({ answer, written: disk.written() }, buffers);
  } catch (problem) {
    reply({ error: messageOf(problem) });
  }
});
