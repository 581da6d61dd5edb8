// What src/render/page writes into the page, and into the scripts beside a shared one.

import type { Asset } from "./asset.ts";
import { deepFolder } from "./asset.ts";
import { byId, element } from "./dom.ts";
import type { Find } from "./gallery/finds.ts";
import type { Files, Path } from "./paths.ts";
import { pathOfUrl, resolve } from "./paths.ts";

/** Paths and the values of arguments are percent-encoded, and files are in base64. */
export interface Payload {
  about: {
    title: string;
    input: string;
    arguments: [name: string, value: string][];
    difference: string;
    losses: string[];
    opensTextured: boolean;
  };
  files: Record<string, string>;
}

interface PageData {
  /** Palettes go by the number of misses, and their channels run to 255. */
  colors: { classic: number[][]; colorBlind: number[][]; listOpacity: number };
  isShared: boolean;
  payload?: Payload | null;
  finds?: Find[];
}

/** The element's text, which then leaves the document. */
export function takeText(id: string) {
  const holder = byId(id);
  holder.remove();
  return holder.textContent;
}

export const pageData: PageData = JSON.parse(takeText("data"));

export function fromBase64(text: string) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  return new Blob([bytes]);
}

export function filesOf({ files }: Payload, folder: Path): Files {
  const entries = Object.entries(files);
  return new Map(entries.map(([url, text]) => [resolve(folder, pathOfUrl(url)), fromBase64(text)]));
}

export function assetOf(payload: Payload): Asset {
  const { input, arguments: given, ...rest } = payload.about;
  return {
    ...rest,
    files: filesOf(payload, deepFolder),
    folder: deepFolder,
    input: pathOfUrl(input),
    arguments: given.map(([name, value]) => [name, pathOfUrl(value)]),
  };
}

/** The payload in a script beside the page. */
export async function loadScript(name: string) {
  if (!/^([\w-][\w.-]*\/)*[\w-][\w.-]*\.js$/.test(name)) {
    throw new Error("This page shows a file beside it. Name one in the address, as in #finds/7.js");
  }
  return new Promise<Payload>((succeed, fail) => {
    const script = element("script", { src: `./${name}` });
    script.onload = script.onerror = () => {
      const payload = Reflect.get(globalThis, "trilacePayload");
      Reflect.deleteProperty(globalThis, "trilacePayload");
      script.remove();
      if (payload) succeed(payload);
      else fail(new Error(`${name} is missing, or holds no mesh.`));
    };
    document.head.append(script);
  });
}
