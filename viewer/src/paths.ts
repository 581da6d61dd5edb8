// File names need not be UTF-8, so a path is a string with one character for each of its bytes.

export type Path = string;
/** By absolute path. */
export type Files = Map<Path, Blob>;

export const bytesOf = (path: Path) => Uint8Array.from(path, (letter) => letter.charCodeAt(0));
export const pathOfBytes = (bytes: Uint8Array): Path =>
  Array.from(bytes, (byte) => String.fromCharCode(byte)).join("");
export const pathOfText = (text: string) => pathOfBytes(new TextEncoder().encode(text));
export const pathOfUrl = (url: string): Path =>
  url.replace(/%([0-9a-f]{2})/gi, (_, digits) => String.fromCharCode(parseInt(digits, 16)));

function asUtf8(path: Path) {
  const text = new TextDecoder().decode(bytesOf(path));
  return text.includes("\uFFFD") ? undefined : text;
}

/** What is not UTF-8 is taken for Latin-1. */
export const textOf = (path: Path) => asUtf8(path) ?? path;

export const nameOf = (path: Path) => path.slice(path.lastIndexOf("/") + 1);
export const folderOf = (path: Path) => path.slice(0, Math.max(path.lastIndexOf("/"), 0));
export const stemOf = (path: Path) => nameOf(path).replace(/(?<=.)\.[^.]*$/s, "");
/** In lower case, without its dot. */
export const extensionOf = (path: Path) =>
  nameOf(path)
    .slice(stemOf(path).length + 1)
    .toLowerCase();

export function resolve(folder: Path, path: Path): Path {
  const steps = [];
  for (const step of (path.startsWith("/") ? path : `${folder}/${path}`).split("/")) {
    if (step === "..") steps.pop();
    else if (step !== "" && step !== ".") steps.push(step);
  }
  return `/${steps.join("/")}`;
}

/** One word for a shell. Double quotes come first, since Windows takes no others. */
export function shellWord(path: Path) {
  if (/^[\w+,./:=-]+$/.test(path)) return path;
  const text = asUtf8(path);
  if (text === undefined || /\p{Cc}/u.test(text)) {
    const octal = (letter: string) => `\\${letter.charCodeAt(0).toString(8).padStart(3, "0")}`;
    return `$'${path.replace(/[^\w+./-]/g, octal)}'`;
  }
  return /["$`\\!]/.test(text) ? `'${text.replaceAll("'", "'\\''")}'` : `"${text}"`;
}
