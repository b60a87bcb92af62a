import { limits } from '../../core/model/limits.ts';
import { messageOf } from '../../core/model/refusal.ts';

/** The browser downloads it; the desktop app asks where to put it. */
export function saveFile(name: string, parts: BlobPart[]): void {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(new Blob(parts, { type: 'application/octet-stream' }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Resolves with none if the user picks none. `accept` is such as `.xml`. */
export function pickFiles(choice: { accept?: string; multiple?: boolean }): Promise<File[]> {
  const input = Object.assign(document.createElement('input'), { type: 'file', ...choice });
  return new Promise((resolve) => {
    for (const event of ['change', 'cancel']) input.addEventListener(event, () => resolve([...(input.files ?? [])]));
    input.click();
  });
}

export async function pickFile(accept: string): Promise<File | undefined> {
  return (await pickFiles({ accept }))[0];
}

export async function bytesOf(file: File, most: number): Promise<Uint8Array> {
  if (file.size > most) throw new Error(`${file.name} is larger than ${most / 1024 / 1024} MB.`);
  return new Uint8Array(await file.arrayBuffer());
}

/** What `read` throws comes out with the file's name before it. */
export async function readXmlFile<Content>(file: File, read: (bytes: Uint8Array) => Content): Promise<Content> {
  const bytes = await bytesOf(file, limits.xmlBytes);
  try {
    return read(bytes);
  } catch (error) {
    throw new Error(`${file.name}: ${messageOf(error)}`, { cause: error });
  }
}
