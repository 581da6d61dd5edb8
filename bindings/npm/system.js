// What verbs.wasm imports: the part of WASI that its C library uses, and the file operations of
// src/os/system_wasm.cpp. Only Node has files and streams; in a browser those calls fail.

import { importFromNode } from "./native.js";

/** WASI's numbers, which are also the module's `errno`. @type {Record<string, number>} */
const errors = {
  EACCES: 2,
  EBADF: 8,
  EBUSY: 10,
  EDQUOT: 19,
  EEXIST: 20,
  EFBIG: 22,
  ERR_FS_FILE_TOO_LARGE: 22,
  EINVAL: 28,
  EIO: 29,
  EISDIR: 31,
  ELOOP: 32,
  EMFILE: 33,
  ENAMETOOLONG: 37,
  ENOENT: 44,
  ENOSPC: 51,
  ENOSYS: 52,
  ENOTDIR: 54,
  ENOTEMPTY: 55,
  EPERM: 63,
  EPIPE: 64,
  EROFS: 69,
  EXDEV: 75,
};

/** @returns {Promise<import("./disk.js").Disk | undefined>} */
export async function findDisk() {
  if (!Object(globalThis).process?.versions?.node) return undefined;
  const names = ["buffer", "fs", "os", "tty"];
  const [{ Buffer }, fs, os, tty] = await Promise.all(names.map(importFromNode));
  return (await import("./disk.js")).makeDisk({ Buffer, fs, os, tty });
}

/**
 * No exception may pass through the C++, so a failure becomes minus its `errno`.
 * @type {(work: (...numbers: number[]) => unknown) => (...numbers: number[]) => number}
 */
function withErrno(work) {
  return (...numbers) => {
    try {
      return Number(work(...numbers) ?? 0);
    } catch (error) {
      return -(errors[Object(error).code] ?? errors.EIO);
    }
  };
}

/**
 * @param {() => ArrayBuffer} memory
 * @param {import("./disk.js").Disk} [disk]
 * @param {() => Uint8Array} [page] Gives the viewer's page, when a verb first needs it.
 */
export function importsFor(memory, disk, page = () => new Uint8Array()) {
  // An address over 2 GB arrives as a negative number.
  /** @type {(address: number, size?: number) => Uint8Array} */
  const bytes = (address, size) => new Uint8Array(memory(), address >>> 0, size);
  /** @type {(address: number) => Uint8Array} */
  const text = (address) => bytes(address, bytes(address).indexOf(0)).slice();
  /** @type {(address: number) => DataView} */
  const view = (address) => new DataView(memory(), address >>> 0);
  const needDisk = () => {
    if (!disk) throw Object.assign(new Error("there are no files here"), { code: "ENOSYS" });
    return disk;
  };

  /** @type {Uint8Array} */
  let answer = new Uint8Array();
  /** @type {Record<string, (...numbers: number[]) => unknown>} */
  const host = {
    ask(operation, path, other) {
      const name = new TextDecoder().decode(text(operation));
      const result = needDisk().ask(name, text(path), text(other));
      return result instanceof Uint8Array ? (answer = result).length : result;
    },
    take(to) {
      bytes(to, answer.length).set(answer);
      answer = new Uint8Array();
    },
    page_size: () => (answer = page()).length,
    open: (path, mode) => needDisk().open(text(path), mode),
    size: (file) => needDisk().size(file),
    read: (file, offset, to, size) => needDisk().read(file, offset, bytes(to, size)),
    write: (file, offset, from, size) => needDisk().write(file, offset, bytes(from, size)),
    close: (file, isKept) => needDisk().close(file, isKept !== 0),
  };

  /** @type {Record<string, (...numbers: any[]) => unknown>} */
  const wasi = {
    clock_time_get(clock, _precision, to) {
      const milliseconds = clock === 0 ? Date.now() : performance.now();
      view(to).setBigUint64(0, BigInt(Math.round(milliseconds * 1e6)), true);
    },
    environ_get() {},
    environ_sizes_get(count, size) {
      for (const address of [count, size]) view(address).setUint32(0, 0, true);
    },
    fd_fdstat_get(stream, to) {
      const characterDevice = 2;
      bytes(to, 24).fill(0)[0] = needDisk().isTerminal(stream) ? characterDevice : 0;
    },
    fd_write(stream, pieces, count, written) {
      let total = 0;
      for (let i = 0; i < count; i++) {
        const [address, size] = [0, 4].map((field) => view(pieces).getUint32(8 * i + field, true));
        needDisk().print(stream, bytes(address, size));
        total += size;
      }
      view(written).setUint32(0, total, true);
    },
    // It only names temporary files, which are never opened over another.
    random_get(to, size) {
      bytes(to, size).forEach((_, i, all) => (all[i] = 256 * Math.random()));
    },
  };

  return {
    env: { emscripten_notify_memory_growth() {} },
    host: Object.fromEntries(Object.entries(host).map(([name, work]) => [name, withErrno(work)])),
    wasi_snapshot_preview1: new Proxy(wasi, {
      get(_, name) {
        const work = wasi[String(name)];
        if (!work) return () => errors.ENOSYS;
        return (/** @type {number[]} */ ...given) => -withErrno(work)(...given);
      },
    }),
  };
}
