// The file system of one call, for bindings/npm/system.js. It reads the user's files in pieces,
// and keeps what is written in memory.

import type { Disk } from "../../../bindings/npm/disk.js";
import type { Files, Path } from "../paths.ts";
import { bytesOf, folderOf, nameOf, pathOfBytes, resolve } from "../paths.ts";

declare const FileReaderSync: new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer };

const failure = (code: string) => Object.assign(new Error(code), { code });

/** A file that is being written, in pages, so that growing it copies nothing. */
class WrittenFile {
  static readonly #pageSize = 1 << 20;
  readonly #pages: Uint8Array<ArrayBuffer>[] = [];
  size = 0;

  /** Calls `visit` with each piece of a range, and where that starts in the range. */
  #forEachPiece(
    offset: number,
    size: number,
    visit: (piece: Uint8Array<ArrayBuffer>, at: number) => void,
  ) {
    const pageSize = WrittenFile.#pageSize;
    for (let at = 0; at < size;) {
      const [number, start] = [Math.floor((offset + at) / pageSize), (offset + at) % pageSize];
      const end = Math.min(pageSize, start + size - at);
      let page = this.#pages[number] ?? new Uint8Array();
      // Most files are much smaller than a page.
      if (page.length < end) {
        const larger = new Uint8Array(Math.min(pageSize, Math.max(end, 2 * page.length)));
        larger.set(page);
        page = this.#pages[number] = larger;
      }
      visit(page.subarray(start, end), at);
      at += end - start;
    }
  }

  write(offset: number, from: Uint8Array) {
    this.#forEachPiece(offset, from.length, (piece, at) =>
      piece.set(from.subarray(at, at + piece.length)),
    );
    this.size = Math.max(this.size, offset + from.length);
  }

  read(offset: number, to: Uint8Array) {
    this.#forEachPiece(offset, to.length, (piece, at) => to.set(piece, at));
  }

  toBlob() {
    const pieces: Uint8Array<ArrayBuffer>[] = [];
    this.#forEachPiece(0, this.size, (piece) => pieces.push(piece));
    return new Blob(pieces);
  }
}

/** One of the user's files. Each read of it waits for the browser, so it reads ahead. */
class GivenFile {
  static readonly #leastRead = 1 << 20;
  static #held = { file: undefined as GivenFile | undefined, start: 0, bytes: new Uint8Array() };

  constructor(readonly blob: Blob) {}

  get size() {
    return this.blob.size;
  }

  read(offset: number, to: Uint8Array) {
    if (to.length < GivenFile.#leastRead) return this.#readAhead(offset, to);
    to.set(
      new Uint8Array(
        new FileReaderSync().readAsArrayBuffer(this.blob.slice(offset, offset + to.length)),
      ),
    );
  }

  #readAhead(offset: number, to: Uint8Array) {
    let { file, start, bytes } = GivenFile.#held;
    if (file !== this || offset < start || offset + to.length > start + bytes.length) {
      const piece = this.blob.slice(offset, offset + GivenFile.#leastRead);
      [file, start, bytes] = [
        this,
        offset,
        new Uint8Array(new FileReaderSync().readAsArrayBuffer(piece)),
      ];
      GivenFile.#held = { file, start, bytes };
    }
    to.set(bytes.subarray(offset - start, offset - start + to.length));
  }
}

type StoredFile = GivenFile | WrittenFile;
/** A folder is the set of its names. */
type Entry = StoredFile | Set<Path>;

/** In the order of `OpenMode`. */
const modes = ["read", "update", "create", "createOnClose", "scratch"];
const [regularKind, folderKind] = [1, 2];

export class MemoryDisk implements Disk {
  readonly #entries = new Map<Path, Entry>([["/", new Set()]]);
  readonly #opened = new Map<number, { file: StoredFile; position: number }>();
  readonly #folder: Path;
  /** After the standard streams. */
  #lastOpened = 2;

  constructor(files: Files, folder: Path, otherFolders: Path[]) {
    this.#folder = folder;
    for (const path of [folder, ...otherFolders]) this.#makeFolders(path);
    for (const [path, blob] of files) {
      this.#makeFolders(folderOf(path));
      this.#put(path, new GivenFile(blob));
    }
  }

  written(): Files {
    const files: Files = new Map();
    for (const [path, entry] of this.#entries) {
      if (entry instanceof WrittenFile) files.set(path, entry.toBlob());
    }
    return files;
  }

  #makeFolders(path: Path) {
    if (path === "" || this.#entries.has(path)) return;
    this.#makeFolders(folderOf(path));
    this.#put(path, new Set<Path>());
  }

  #find(path: Path) {
    const entry = this.#entries.get(path);
    if (!entry) throw failure("ENOENT");
    return entry;
  }

  #names(folder: Path) {
    const entry = this.#find(folder || "/");
    if (!(entry instanceof Set)) throw failure("ENOTDIR");
    return entry;
  }

  #file(path: Path) {
    const entry = this.#find(path);
    if (entry instanceof Set) throw failure("EISDIR");
    return entry;
  }

  #put<T extends Entry>(path: Path, entry: T) {
    this.#names(folderOf(path)).add(nameOf(path));
    this.#entries.set(path, entry);
    return entry;
  }

  #create<T extends Entry>(path: Path, entry: T) {
    if (this.#entries.has(path)) throw failure("EEXIST");
    return this.#put(path, entry);
  }

  #remove(path: Path) {
    const entry = this.#entries.get(path);
    if (entry instanceof Set && entry.size > 0) throw failure("ENOTEMPTY");
    if (this.#entries.delete(path)) this.#names(folderOf(path)).delete(nameOf(path));
  }

  ask(operation: string, pathBytes: Uint8Array, otherBytes: Uint8Array): unknown {
    const [path, other] = [pathBytes, otherBytes].map((bytes) =>
      resolve(this.#folder, pathOfBytes(bytes)),
    );
    switch (operation) {
      case "load": {
        const file = this.#file(path);
        const bytes = new Uint8Array(file.size);
        file.read(0, bytes);
        return bytes;
      }
      case "status":
      case "linkStatus": {
        const entry = this.#find(path);
        return entry instanceof Set ? folderKind : regularKind + 8 * entry.size;
      }
      case "list":
        return bytesOf(Array.from(this.#names(path), (name) => `${name}\0`).join(""));
      case "realPath":
        this.#find(path);
        return bytesOf(path);
      case "isSameFile":
        return this.#find(path) === this.#find(other);
      case "temporaryFolder":
        return bytesOf("/");
      case "makeFolder":
        return void this.#create(path, new Set<Path>());
      case "remove":
        return this.#remove(path);
      case "rename":
        this.#put(other, this.#file(path));
        return this.#remove(path);
      case "duplicate":
        return void this.#create(other, this.#file(path));
      default:
        // There are no links and no permissions, and letter case counts.
        return 0;
    }
  }

  open(pathBytes: Uint8Array, mode: number) {
    const path = resolve(this.#folder, pathOfBytes(pathBytes));
    const name = modes[mode];
    const isNew = name === "create" || name === "createOnClose";
    const file =
      name === "scratch"
        ? new WrittenFile()
        : isNew
          ? this.#create(path, new WrittenFile())
          : this.#file(path);
    this.#opened.set(++this.#lastOpened, { file, position: 0 });
    return this.#lastOpened;
  }

  size(descriptor: number) {
    return this.#opened.get(descriptor)!.file.size;
  }

  read(descriptor: number, offset: number, to: Uint8Array) {
    const opened = this.#opened.get(descriptor)!;
    const start = offset < 0 ? opened.position : offset;
    const size = Math.max(0, Math.min(to.length, opened.file.size - start));
    opened.file.read(start, to.subarray(0, size));
    opened.position = start + size;
    return size;
  }

  write(descriptor: number, offset: number, from: Uint8Array) {
    const { file } = this.#opened.get(descriptor)!;
    if (!(file instanceof WrittenFile)) throw failure("EROFS");
    file.write(offset, from);
  }

  close(descriptor: number) {
    this.#opened.delete(descriptor);
  }

  isTerminal() {
    return false;
  }

  /** The C library prints only why it is about to stop. */
  print() {}
}
