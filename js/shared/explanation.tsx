// The explanation of a prediction, and the suggestions that close a gap.

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import type {
  FullWeightRule,
  PointExplanation,
  PointViewActions,
  WideningState,
} from "../generated/protocol";
import { Waterfall } from "./waterfall";
import { useActions } from "./widget";

const describeSideEffects = (sideEffects: string[]) =>
  sideEffects.length
    ? `That also changes ${sideEffects.join(" and ")} of the inputs that are covered already.`
    : "That changes none of the other predictions tested.";

function RuleSuggestion(props: { rule: string; fullWeightRule: FullWeightRule | null }) {
  const { rule, fullWeightRule } = props;
  const dispatch = useActions<PointViewActions>();
  const [text, setText] = useState(rule);
  function addRule(event: Event) {
    event.preventDefault();
    dispatch("add_rule", { text });
  }
  return (
    <form class="fw-suggestion" onSubmit={addRule}>
      <span>This rule would cover it</span>
      <textarea
        aria-label="Offered rule"
        rows={1}
        spellcheck={false}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
      />
      <button type="submit" class="fw-primary" data-once>
        Add rule
      </button>
      <span class="fw-muted" style={{ width: "100%" }}>
        {fullWeightRule
          ? "It overlaps other rules. With this tiny weight it decides only where none of them fires, so the output may jump at the edge of the gap."
          : "As offered, it changes no other prediction."}
      </span>
      {fullWeightRule && text === rule && (
        <>
          <span class="fw-muted" style={{ flex: "1 1 300px" }}>
            With weight 1 it blends with them, as an ordinary rule does.{" "}
            {describeSideEffects(fullWeightRule.side_effects)}
          </span>
          <button
            type="button"
            data-once
            onClick={() => dispatch("add_rule", { text: fullWeightRule.text })}
          >
            Add with weight 1
          </button>
        </>
      )}
    </form>
  );
}

function WideningSuggestion({ descriptions, side_effects }: WideningState) {
  const dispatch = useActions<PointViewActions>();
  return (
    <div class="fw-suggestion">
      <span style={{ flex: "1 1 300px" }}>
        This input lies in a gap that no set reaches. To close it, widen{" "}
        <b>{descriptions.join("; ")}</b>.{" "}
        <span class="fw-muted">{describeSideEffects(side_effects)}</span>
      </span>
      <button type="button" class="fw-primary" data-once onClick={() => dispatch("widen_sets")}>
        {descriptions.length > 1 ? "Widen sets" : "Widen set"}
      </button>
    </div>
  );
}

/** The explanation of a prediction, with a suggested rule or wider sets if the input is uncovered. */
export function ExplanationCard(props: PointExplanation & { children?: ComponentChildren }) {
  const { row_label, sentence, actual, misclassified, covered, suggested_rule, widening } = props;
  return (
    <div class="fw-card fw-stack fw-explanation">
      <p>
        {row_label !== null && <b>Row {row_label}: </b>}
        {sentence}{" "}
        {actual !== null && (
          <span class={misclassified ? "fw-danger" : "fw-muted"}>Actual: {actual}.</span>
        )}
      </p>
      {props.waterfall && <Waterfall {...props.waterfall} />}
      {widening && <WideningSuggestion {...widening} />}
      {suggested_rule && (
        <RuleSuggestion
          key={suggested_rule}
          rule={suggested_rule}
          fullWeightRule={props.full_weight_rule}
        />
      )}
      {!covered && !suggested_rule && !widening && (
        <p class="fw-muted">
          No rule on the present sets covers only this input. Add a set for it, or unlock one so
          that it can be widened.
        </p>
      )}
      {props.children}
    </div>
  );
}
