// The page's side of the workers that run the library.

import type { Argument, Source } from "./asset.ts";
import { withFlags } from "./asset.ts";
import { fromBase64, takeText } from "./page_data.ts";
import type { Files, Path } from "./paths.ts";
import { bytesOf } from "./paths.ts";
import type { Answers } from "./worker/answers.ts";
import type { Reply, Request } from "./worker/worker.ts";

/** Follows a call, and may end it. */
export interface Watch {
  signal?: AbortSignal;
  onProgress?(stage: string, share?: number): void;
}

/** What the command prints with --json. */
export interface Report {
  [key: string]: unknown;
  warnings: string[];
  errors: string[];
}

/** For files that only the page reads. No folder of the user's is there. */
export const previewFolder = "/preview";

const workerAddress = URL.createObjectURL(
  new Blob([takeText("worker")], { type: "text/javascript" }),
);
const idleWorkers: Worker[] = [];
let compiled: Promise<WebAssembly.Module> | undefined;

async function compile() {
  const stream = fromBase64(takeText("wasm")).stream().pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compile(await new Response(stream).arrayBuffer());
}

const encoded = (value: Path | ArrayBufferView) =>
  typeof value === "string"
    ? bytesOf(value)
    : new Uint8Array(value.buffer, value.byteOffset, value.byteLength);

/** A call is cancelled by ending its worker. */
export async function call<Name extends keyof Answers>(
  name: Name,
  values: Record<string, Path | ArrayBufferView>,
  source?: Source,
  { signal, onProgress }: Watch = {},
) {
  const pairs = source?.arguments.flat().map((text) => `${text}\0`) ?? [];
  const all = Object.entries({ input: source?.input ?? "", arguments: pairs.join(""), ...values });
  const worker = idleWorkers.pop() ?? new Worker(workerAddress);
  const request: Request = {
    module: await (compiled ??= compile()),
    name,
    values: Object.fromEntries(all.map(([key, value]) => [key, encoded(value)])),
    files: source?.files ?? new Map(),
    folders: [source?.folder ?? "/", previewFolder],
  };
  return new Promise<{ answer: Answers[Name]; written: Files }>((succeed, fail) => {
    function end(problem: Error) {
      worker.terminate();
      fail(problem);
    }
    const cancel = () => end(new Error("It was cancelled."));
    if (signal?.aborted) return cancel();
    signal?.addEventListener("abort", cancel);
    worker.onerror = () => end(new Error("This browser does not start the page's worker."));
    worker.onmessage = ({ data }: MessageEvent<Reply>) => {
      if ("stage" in data) return signal?.aborted || onProgress?.(data.stage, data.share);
      signal?.removeEventListener("abort", cancel);
      if (!signal?.aborted) idleWorkers.push(worker);
      if ("error" in data) fail(new Error(withFlags(data.error)));
      else succeed({ answer: data.answer as Answers[Name], written: data.written });
    };
    worker.postMessage(request);
  });
}

/** `options` has the operands too, and comes before the source's own arguments. */
export async function runVerb(
  verb: string,
  options: Argument[],
  source: Source,
  watch: Watch = {},
  values: Record<string, Path> = {},
) {
  const whole = { ...source, arguments: [...options, ...source.arguments] };
  const { answer, written } = await call("run_verb", { verb, ...values }, whole, watch);
  const report: Report = JSON.parse(answer.json);
  report.warnings = report.warnings.map(withFlags);
  report.errors = report.errors.map(withFlags);
  return { ...answer, report, written };
}
