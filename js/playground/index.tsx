import { useEffect, useRef, useState } from "preact/hooks";
import { EncodingList } from "../files/panels";
import type { EncodingChoice, PlaygroundActions, PlaygroundState } from "../generated/protocol";
import { Select } from "../shared/controls";
import { type Upload, type UploadFailure, UploadInput } from "../shared/upload";
import { ChildWidget, defineWidget, useActions } from "../shared/widget";
import css from "./style.css";
import { Field, ReadingSelect, SelectField, TableDetails } from "./table";
import { getVisitorToken } from "./visitor";

const UPLOAD_OPTION = ""; // no example has this name

/** The list of the visitor's models. Deleting asks for confirmation. */
function ModelBar(props: PlaygroundState & { onOpen: (key: string) => unknown }) {
  const { models, model_key, onOpen } = props;
  const dispatch = useActions<PlaygroundActions>();
  const [pendingKeys, setPendingKeys] = useState<string[]>();
  async function deleteModels(keys: string[]) {
    await dispatch("delete_models", { keys });
    setPendingKeys(undefined);
  }
  return (
    <>
      <div class="fw-row fw-models">
        <span class="fw-title">Your models</span>
        <Select
          label="Your models"
          value={model_key}
          options={model_key ? models : [["", "Choose…"], ...models]}
          onChange={(key) => {
            setPendingKeys(undefined);
            onOpen(key);
          }}
        />
        <span class="fw-align-end">
          <button
            type="button"
            class="fw-borderless"
            disabled={!model_key}
            onClick={() => setPendingKeys([model_key])}
          >
            Delete this one
          </button>
          <button
            type="button"
            class="fw-borderless"
            onClick={() => setPendingKeys(models.map(([key]) => key))}
          >
            Delete all
          </button>
        </span>
      </div>
      {pendingKeys && (
        <div class="fw-prompt">
          <span>
            Delete {pendingKeys.length > 1 ? `all ${pendingKeys.length} models` : "this model"},
            with the edits and any uploaded file? This cannot be undone.
          </span>
          <button type="button" onClick={() => deleteModels(pendingKeys)}>
            Delete
          </button>
          <button type="button" class="fw-primary" onClick={() => setPendingKeys(undefined)}>
            Keep
          </button>
        </div>
      )}
    </>
  );
}

function Playground(state: PlaygroundState) {
  const { examples, encodings, limits, form, models, explorer, is_connected, save_error } = state;
  const dispatch = useActions<PlaygroundActions>();
  const fileInputRef = useRef<HTMLInputElement>(null);
  const [busyText, setBusyText] = useState("");
  const [message, setMessage] = useState("");
  const [isTableOpen, setTableOpen] = useState(false);
  const [encodingPrompt, setEncodingPrompt] = useState<EncodingChoice & { upload: Upload }>();

  async function showProgress<Result>(text: string, request: Promise<Result>) {
    setBusyText(text);
    setMessage("");
    setEncodingPrompt(undefined);
    const result = await request;
    setBusyText("");
    return result;
  }
  useEffect(() => {
    const token = getVisitorToken();
    if (token) showProgress("Looking for your work…", dispatch("connect_visitor", { token }));
  }, []);

  async function openUpload(upload: Upload, encoding?: string) {
    const request = dispatch("upload_table", { ...upload, encoding });
    const { ok, result } = await showProgress(`Reading ${upload.name}…`, request);
    if (result) setEncodingPrompt({ ...result, upload });
    else if (ok) setTableOpen(true);
  }
  const reportUploadFailure = (name: string, cause: UploadFailure) =>
    setMessage(
      cause === "too-large"
        ? `${name} exceeds the limit of ${limits}. Remove rows or columns.`
        : `${name} could not be read. Close it in other programs, and upload it again.`,
    );
  async function learnRules() {
    const text = form.is_hand_design ? "Opening…" : "Learning. The first time takes longer…";
    const { ok, result } = await showProgress(text, dispatch("learn_rules"));
    setTableOpen(!ok);
    if (result) setMessage("You have a model with these choices. It is open, with your edits.");
  }
  const target = form.columns.find(({ name }) => name === form.target);

  return (
    <div class="fw-stack fw-playground">
      <fieldset class="fw-stack" disabled={Boolean(busyText)}>
        <div class="fw-fields">
          <SelectField
            label="Data set"
            value={form.is_upload ? UPLOAD_OPTION : form.name}
            options={form.is_upload ? [[UPLOAD_OPTION, form.name], ...examples] : examples}
            onChange={(name) => showProgress("Reading…", dispatch("select_example", { name }))}
          />
          <Field caption={`CSV or Excel, up to ${limits}`}>
            <button type="button" onClick={() => fileInputRef.current?.click()}>
              Upload your own table…
            </button>
          </Field>
          <UploadInput
            inputRef={fileInputRef}
            accept=".csv,.tsv,.txt,.xlsx,.xlsm,.xls"
            onUpload={openUpload}
            onFailure={reportUploadFailure}
          />
          <div class="fw-align-end">
            <Field caption="Without data">
              <button
                type="button"
                onClick={() => showProgress("Opening…", dispatch("create_design"))}
              >
                Start a blank design
              </button>
            </Field>
          </div>
        </div>
        {encodingPrompt && (
          <div class="fw-card fw-stack">
            <b>Choose the encoding of {encodingPrompt.upload.name}</b>
            <EncodingList
              choice={encodingPrompt}
              onSelect={(codec) => openUpload(encodingPrompt.upload, codec)}
            />
          </div>
        )}
        {!encodingPrompt && (
          <TableDetails
            form={form}
            encodings={encodings}
            isOpen={isTableOpen}
            onToggle={setTableOpen}
          />
        )}
        {target && !encodingPrompt && (
          <div class="fw-fields">
            <SelectField
              label="Predict"
              value={form.target}
              options={form.columns.map(({ name }) => name)}
              onChange={(column) => dispatch("set_target", { column })}
            />
            <Field caption="As">
              <ReadingSelect column={target} label="Kind of prediction" />
            </Field>
            <SelectField
              label="Learner"
              value={form.learner}
              options={form.learners}
              onChange={(name) => dispatch("set_learner", { name })}
            />
            <button type="button" class="fw-primary" onClick={learnRules}>
              {form.is_hand_design ? "Design rules" : "Learn rules"}
            </button>
            <span class="fw-muted fw-description">{form.learner_description}</span>
          </div>
        )}
        {models.length > 0 && (
          <ModelBar
            {...state}
            onOpen={(key) => showProgress("Opening…", dispatch("open_model", { key }))}
          />
        )}
      </fieldset>
      <div role="status">
        {(busyText || message) && <p class="fw-prompt">{busyText || message}</p>}
      </div>
      {explorer && (save_error || !is_connected) && (
        <p class="fw-prompt fw-problem">
          {save_error || "This browser does not let the page remember you"}, so a reload may lose
          your edits. Download them first.
        </p>
      )}
      {explorer && <ChildWidget key={explorer} reference={explorer} />}
    </div>
  );
}

export default defineWidget(Playground, css);
