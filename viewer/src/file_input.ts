// The files that the user chooses or drops. They are read only when a job needs their bytes.

import { byId, control } from "./dom.ts";
import { type Path, pathOfText } from "./paths.ts";

/** By their paths, which start with the name of a folder that was chosen. */
export type Chosen = Map<Path, Blob>;

type ItemWithHandle = DataTransferItem & {
  getAsFileSystemHandle?(): Promise<FileSystemHandle | null>;
};

async function addEntry(entry: FileSystemEntry, chosen: Chosen) {
  if (entry.isFile) {
    const file = await new Promise<File>((succeed, fail) =>
      (entry as FileSystemFileEntry).file(succeed, fail),
    );
    chosen.set(pathOfText(entry.fullPath.replace(/^\//, "")), file);
    return;
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  // A folder comes a hundred entries at a time.
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((succeed, fail) =>
      reader.readEntries(succeed, fail),
    );
    if (entries.length === 0) return;
    await Promise.all(
      entries.filter(({ name }) => !name.startsWith(".")).map((each) => addEntry(each, chosen)),
    );
  }
}

const chosenOf = (files: Iterable<File>): Chosen =>
  new Map(Array.from(files, (file) => [pathOfText(file.webkitRelativePath || file.name), file]));

async function addHandle(handle: FileSystemHandle, folder: string, chosen: Chosen) {
  const path = folder + handle.name;
  if (handle.kind === "file")
    return void chosen.set(pathOfText(path), await (handle as FileSystemFileHandle).getFile());
  for await (const each of (handle as FileSystemDirectoryHandle).values()) {
    if (!each.name.startsWith(".")) await addHandle(each, `${path}/`, chosen);
  }
}

async function dropped({ items, files }: DataTransfer) {
  const entries = Array.from(items, (item) => item.webkitGetAsEntry()).filter(
    (entry) => entry !== null,
  );
  if (!entries.some(({ isDirectory }) => isDirectory)) return chosenOf(files);
  // Chromium gives a page on disk no folder's entries, and Firefox has no handles.
  const handles = Array.from(items, (item: ItemWithHandle) => item.getAsFileSystemHandle?.());
  const chosen: Chosen = new Map();
  for (const [i, entry] of entries.entries()) {
    const handle = await handles[i]?.catch(() => null);
    await (handle ? addHandle(handle, "", chosen) : addEntry(entry, chosen));
  }
  return chosen;
}

export function followFileInput(open: (chosen: Promise<Chosen>) => void) {
  for (const kind of ["files", "folder"]) {
    const input = control(`choose-${kind}`);
    for (const button of document.querySelectorAll<HTMLElement>(`.open-${kind}`))
      button.onclick = () => input.click();
    input.onchange = () => {
      if (input.files?.length) open(Promise.resolve(chosenOf(input.files)));
      // The same file may be chosen again.
      input.value = "";
    };
  }
  const hasFiles = ({ dataTransfer }: DragEvent) => dataTransfer?.types.includes("Files") ?? false;
  const markTarget = (isOver: boolean) => (byId("drop-target").hidden = !isOver);
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    markTarget(true);
  });
  addEventListener("dragleave", ({ relatedTarget }) => relatedTarget || markTarget(false));
  addEventListener("drop", (event) => {
    markTarget(false);
    if (!hasFiles(event)) return;
    event.preventDefault();
    open(dropped(event.dataTransfer!));
  });
}
