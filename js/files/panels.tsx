// The contents of the panel below the file buttons.
import type {
  EncodingChoice,
  ExportRefusal,
  FormatOption,
  LoadWarnings,
} from "../generated/protocol";

/** One row of buttons for each group of `formats`. */
export function FormatList(props: {
  formats: FormatOption[];
  currentKey?: string;
  onSelect: (key: string) => unknown;
}) {
  const { formats, currentKey, onSelect } = props;
  return (
    <div class="fw-choices">
      {[...new Set(formats.map(({ group }) => group))].map((group) => (
        <div key={group} role="group" aria-label={group}>
          <span class="fw-muted">{group}</span>
          <span class="fw-row">
            {formats
              .filter((format) => format.group === group)
              .map(({ key, label, suffix }) => (
                <button
                  key={key}
                  type="button"
                  class={key === currentKey ? "fw-primary" : undefined}
                  onClick={() => onSelect(key)}
                >
                  {label} <span class="fw-muted">{suffix}</span>
                </button>
              ))}
          </span>
        </div>
      ))}
    </div>
  );
}

export function RefusalDetails(props: {
  refusal: ExportRefusal;
  onDownload: (key: string, lossy?: boolean) => unknown;
}) {
  const { format_key, differences, allows_lossy, lossy_effect, alternatives } = props.refusal;
  return (
    <>
      <ul>
        {differences.map((difference) => (
          <li key={difference}>{difference}</li>
        ))}
      </ul>
      {allows_lossy && (
        <div class="fw-prompt">
          <span>{lossy_effect || "The nearest version does without these."}</span>
          <button type="button" onClick={() => props.onDownload(format_key, true)}>
            Download the nearest version
          </button>
        </div>
      )}
      <p>These formats hold the system as it is:</p>
      <FormatList formats={alternatives} onSelect={props.onDownload} />
    </>
  );
}

export function WarningList(props: {
  warnings: LoadWarnings;
  onSelectDialect: (dialect: string) => unknown;
}) {
  const { messages, dialect, dialect_label } = props.warnings;
  return (
    <>
      {messages.map((message) => (
        <p key={message}>{message}</p>
      ))}
      {dialect && (
        <span class="fw-row">
          <button type="button" onClick={() => props.onSelectDialect(dialect)}>
            Read it as {dialect_label} does
          </button>
        </span>
      )}
    </>
  );
}

export function EncodingList(props: {
  choice: EncodingChoice;
  onSelect: (codec: string) => unknown;
}) {
  return (
    <>
      <p>{props.choice.summary} Choose the line that reads correctly.</p>
      <div class="fw-encodings">
        {props.choice.options.map(({ codec, label, preview }) => (
          <button
            key={codec}
            type="button"
            class="fw-borderless"
            onClick={() => props.onSelect(codec)}
          >
            <span class="fw-muted">{label}</span> <bdi>{preview}</bdi>
          </button>
        ))}
      </div>
    </>
  );
}
