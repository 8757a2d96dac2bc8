import { useEffect, useState } from "preact/hooks";
import type { HistoryActions } from "../generated/protocol";
import { useActions } from "../shared/widget";

/** Buttons that copy the current system as source code. */
export function SourcePanel({ currentIndex }: { currentIndex: number }) {
  const dispatch = useActions<HistoryActions>();
  const [status, setStatus] = useState<{ message: string; code: string }>();
  useEffect(() => setStatus(undefined), [currentIndex]);

  async function copySource(language: string) {
    const { ok, result: code } = await dispatch("get_source", { language });
    if (!ok) return;
    try {
      await navigator.clipboard.writeText(code);
      setStatus({ code, message: "Copied. Paste it into a cell." });
    } catch {
      setStatus({ code, message: "This page may not use the clipboard. Copy the text below." });
    }
  }

  return (
    <>
      <div class="fw-row">
        <button type="button" onClick={() => copySource("text")}>
          Copy as text
        </button>
        <button type="button" onClick={() => copySource("python")}>
          Copy as Python
        </button>
      </div>
      {status && (
        <p role="status" class="fw-muted">
          {status.message}
        </p>
      )}
      {status && <textarea aria-label="The system as code" readOnly rows={8} value={status.code} />}
    </>
  );
}
