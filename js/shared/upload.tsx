import type { Ref } from "preact";

export type UploadFailure = "too-large" | "unreadable";

/** Jupyter's server closes the connection on a message above 10 MB, and base64 adds a third. */
const MAX_UPLOAD_BYTES = 7e6;

export interface Upload {
  name: string;
  /** In base64. */
  content: string;
}

function readBase64(file: File) {
  return new Promise<string>((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

interface UploadInputProps {
  /** Its `click()` opens the file chooser. */
  inputRef: Ref<HTMLInputElement>;
  accept: string;
  onUpload: (upload: Upload) => unknown;
  onFailure: (name: string, cause: UploadFailure) => unknown;
}

/** A hidden file input, which reads the chosen file. */
export function UploadInput({ inputRef, accept, onUpload, onFailure }: UploadInputProps) {
  async function readChosenFile(input: HTMLInputElement) {
    const [file] = input.files ?? [];
    if (!file) return;
    const { name } = file;
    if (file.size > MAX_UPLOAD_BYTES) onFailure(name, "too-large");
    else
      await readBase64(file).then(
        (content) => void onUpload({ name, content }),
        () => onFailure(name, "unreadable"),
      );
    input.value = ""; // Choosing the same file again would otherwise fire no event.
  }
  return (
    <input
      ref={inputRef}
      type="file"
      hidden
      accept={accept}
      onChange={(event) => readChosenFile(event.currentTarget)}
    />
  );
}
