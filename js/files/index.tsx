import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type {
  EncodingChoice,
  ExportRefusal,
  FileMenuActions,
  FileMenuState,
  LoadWarnings,
} from "../generated/protocol";
import { saveFile } from "../shared/download";
import { truncateText } from "../shared/format";
import { type Upload, type UploadFailure, UploadInput } from "../shared/upload";
import { defineWidget, useActions } from "../shared/widget";
import { EncodingList, FormatList, RefusalDetails, WarningList } from "./panels";
import { Popover } from "./popover";
import css from "./style.css";

type UploadRequest = Upload & { encoding?: string; dialect?: string };

type Panel =
  | { kind: "formats" }
  | { kind: UploadFailure }
  | ExportRefusal
  | ((EncodingChoice | LoadWarnings) & { upload: UploadRequest });

function FileMenu({ filename, format_key, formats, openable_suffixes, step_index }: FileMenuState) {
  const dispatch = useActions<FileMenuActions>();
  const fileInputRef = useRef<HTMLInputElement>(null);
  const [panel, setPanel] = useState<Panel>();
  const onClose = () => setPanel(undefined);
  useLayoutEffect(() => {
    // An upload's warnings may arrive before the step that it adds.
    setPanel((open) =>
      open?.kind === "warnings" && open.step_index === step_index ? open : undefined,
    );
  }, [step_index]);

  async function downloadFile(key: string, lossy = false) {
    const { result } = await dispatch("export_file", { format_key: key, lossy });
    setPanel(result?.kind === "refusal" ? result : undefined);
    if (result?.kind === "file")
      saveFile(result.name, result.text, fileInputRef.current as Element);
  }
  async function openFile(upload: UploadRequest) {
    const { result } = await dispatch("open_file", upload);
    setPanel(result ? { ...result, upload } : undefined);
  }

  return (
    <div class="fw-files">
      <button type="button" onClick={() => fileInputRef.current?.click()}>
        Open…
      </button>
      <span class="fw-split">
        <button type="button" title={filename} onClick={() => downloadFile(format_key)}>
          Download <span class="fw-muted">{truncateText(filename, 24)}</span>
        </button>
        <button
          type="button"
          aria-label="Other formats"
          title="Other formats"
          aria-expanded={panel?.kind === "formats"}
          onClick={() => setPanel(panel?.kind === "formats" ? undefined : { kind: "formats" })}
        >
          ▾
        </button>
      </span>
      <UploadInput
        inputRef={fileInputRef}
        accept={openable_suffixes.join()}
        onUpload={openFile}
        onFailure={(_, kind) => setPanel({ kind })}
      />
      {panel?.kind === "formats" && (
        <Popover label="Download as" onClose={onClose}>
          <FormatList formats={formats} currentKey={format_key} onSelect={downloadFile} />
        </Popover>
      )}
      {panel?.kind === "refusal" && (
        <Popover label={`${panel.target} cannot express`} onClose={onClose}>
          <RefusalDetails refusal={panel} onDownload={downloadFile} />
        </Popover>
      )}
      {panel?.kind === "encoding" && (
        <Popover label={`Choose the encoding of ${panel.upload.name}`} onClose={onClose}>
          <EncodingList
            choice={panel}
            onSelect={(encoding) => openFile({ ...panel.upload, encoding })}
          />
        </Popover>
      )}
      {panel?.kind === "warnings" && (
        <Popover label={`Opened ${panel.upload.name}`} onClose={onClose}>
          <WarningList
            warnings={panel}
            onSelectDialect={(dialect) => openFile({ ...panel.upload, dialect })}
          />
        </Popover>
      )}
      {panel?.kind === "unreadable" && (
        <Popover label="The file could not be read" onClose={onClose}>
          <p>Check that it still exists and that no other program locks it, and open it again.</p>
        </Popover>
      )}
      {panel?.kind === "too-large" && (
        <Popover label="The file is too large" onClose={onClose}>
          <p>A file above 7 MB cannot be uploaded. Load it in a notebook cell instead.</p>
        </Popover>
      )}
    </div>
  );
}

export default defineWidget(FileMenu, css);
