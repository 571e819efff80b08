// Opening files, by the toolbar or by a drop, and saving them.

import { type Dispatch, describe } from "./ports";

const MAX_MEBIBYTES = 64;

export function listenForFiles(dispatch: Dispatch): void {
  addEventListener("change", ({ target }) => {
    if (!(target instanceof HTMLInputElement) || target.id !== "open-file") return;
    void open(target.files?.[0], dispatch);
    // Otherwise, choosing the same file again would do nothing.
    target.value = "";
  });

  const onFileDrag = (type: "dragover" | "dragleave" | "drop"): void => {
    const listener = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      document.body.classList.toggle("dropping", type === "dragover");
      if (type === "drop") void open(event.dataTransfer.files[0], dispatch);
    };
    // Captured, or the editor would paste the file at its cursor.
    addEventListener(type, listener, { capture: true });
  };
  (["dragover", "dragleave", "drop"] as const).forEach(onFileDrag);
}

async function open(file: File | undefined, dispatch: Dispatch): Promise<void> {
  if (!file) return;
  dispatch("Reading");
  try {
    if (file.size > MAX_MEBIBYTES << 20) throw new Error(`it is larger than ${MAX_MEBIBYTES} MiB`);
    const [buffer, text] = await Promise.all([file.arrayBuffer(), readText(file)]);
    dispatch({ FileRead: { name: file.name, bytes: new Uint8Array(buffer), text } });
  } catch (error) {
    dispatch({ Problem: `Could not open ${file.name}: ${describe(error)}` });
  }
}

/** Unlike `file.text()`, a FileReader honours the byte-order mark of UTF-16. */
function readText(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result as string);
    reader.onerror = () => reject(reader.error);
    reader.readAsText(file);
  });
}

export function saveFile(name: string, bytes: Uint8Array<ArrayBuffer>): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  link.download = name;
  link.click();
  // Some browsers read the blob only after their save dialog has closed.
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
