// Edits a rule's `RuleParts` with menus.
import type { ClauseState, FormulaState, RuleOptions, RuleParts } from "../generated/protocol";
import { IconButton, NumberField, Select } from "../shared/controls";
import { NameSelect } from "../shared/name-select";

const replaceOrRemove = <T,>(items: T[], index: number, item?: T) =>
  item ? items.with(index, item) : items.toSpliced(index, 1);

function ClauseMenus(props: {
  name: string;
  clause: ClauseState;
  variables: [string, string[]][];
  hedges: string[];
  /** Whether the clause may name a group of levels. */
  isCategorical?: boolean;
  /** Whether the variable takes NOT and hedges. A clause that has one always shows its menu. */
  acceptsModifiers?: boolean;
  onChange: (clause: ClauseState) => void;
}) {
  const { name, clause, hedges, acceptsModifiers = true, onChange } = props;
  const sets = new Map(props.variables);
  const hedge = clause.hedges.join(" ");
  const alternatives = clause.alternatives ?? [];
  const unusedSets = (sets.get(clause.variable) ?? []).filter(
    (set) => set !== clause.set && !alternatives.includes(set),
  );
  return (
    <>
      <Select
        label={`${name} variable`}
        value={clause.variable}
        options={[...sets.keys()]}
        onChange={(variable) =>
          onChange({ ...clause, variable, set: sets.get(variable)?.[0] ?? "", alternatives: [] })
        }
      />
      {clause.negated || acceptsModifiers ? (
        <Select
          label={`${name} verb`}
          value={clause.negated ? "is not" : "is"}
          options={["is", "is not"]}
          onChange={(verb) => onChange({ ...clause, negated: verb !== "is" })}
        />
      ) : (
        <span>is</span>
      )}
      {(hedge || (acceptsModifiers && !props.isCategorical)) && (
        <Select
          label={`${name} hedge`}
          value={hedge}
          options={[["", "–"], ...new Set([...hedges, hedge].filter(Boolean))]}
          onChange={(hedgeText) =>
            onChange({ ...clause, hedges: hedgeText ? hedgeText.split(" ") : [] })
          }
        />
      )}
      <Select
        label={`${name} set`}
        value={clause.set}
        options={(sets.get(clause.variable) ?? []).filter((set) => !alternatives.includes(set))}
        onChange={(set) => onChange({ ...clause, set })}
      />
      {alternatives.map((set, i) => (
        <span key={set}>
          <span class="fw-muted">{clause.negated ? "nor" : "or"}</span> {set}
          <IconButton
            icon="close"
            label={`Remove ${set} from ${name.toLowerCase()}`}
            onClick={() => onChange({ ...clause, alternatives: alternatives.toSpliced(i, 1) })}
          />
        </span>
      ))}
      {props.isCategorical && !hedge && unusedSets.length > 0 && (
        <NameSelect
          label={`Add a level to ${name.toLowerCase()}`}
          emptyLabel={clause.negated ? "nor…" : "or…"}
          names={unusedSets}
          onChange={(set) =>
            set === undefined || onChange({ ...clause, alternatives: [...alternatives, set] })
          }
        />
      )}
    </>
  );
}

function FormulaFields({
  formula,
  onChange,
}: {
  formula: FormulaState;
  onChange: (formula: FormulaState) => void;
}) {
  const { variable, label, constant, coefficients } = formula;
  const name = label === null ? variable : `${variable} (${label})`;
  return (
    <>
      {name} {formula.operator}
      <NumberField
        label={`${formula.operator === "=" ? "Constant of" : "Points for"} ${name}`}
        value={constant}
        range={formula.range}
        onCommit={(constant) => onChange({ ...formula, constant })}
      />
      {coefficients.map(([input, value], i) => (
        <span key={input}>
          +{" "}
          <NumberField
            label={`Coefficient of ${input} in ${name}`}
            value={value}
            onCommit={(updated) =>
              onChange({ ...formula, coefficients: coefficients.with(i, [input, updated]) })
            }
          />{" "}
          × {input}
        </span>
      ))}
    </>
  );
}

export function RulePartsEditor(props: {
  parts: RuleParts;
  ruleOptions: RuleOptions;
  onChange: (parts: RuleParts) => void;
}) {
  const { parts, ruleOptions } = props;
  const { connective, conditions, consequents } = parts;
  const updateParts = (changes: Partial<RuleParts>) => props.onChange({ ...parts, ...changes });
  const isUnused = ([name]: [string, string[]]) => conditions.every((c) => c.variable !== name);
  const [variable, [set]] = ruleOptions.inputs.find(isUnused) ?? ruleOptions.inputs[0];
  const availableConsequents = ruleOptions.default_consequents.filter((c) =>
    consequents.every(
      (d) => d.variable !== c.variable || ("label" in c && "label" in d && c.label !== d.label),
    ),
  );
  const firstKeyword = ruleOptions.accepts_otherwise && (
    <Select
      key="keyword"
      label="Kind of rule"
      value={parts.is_otherwise ? "OTHERWISE" : "IF"}
      options={["IF", "OTHERWISE"]}
      onChange={(keyword) => updateParts({ is_otherwise: keyword !== "IF" })}
    />
  );
  const operator = connective === "AND" ? "and_" : "or_";
  return (
    <div class="fw-clauses">
      {firstKeyword}
      {parts.is_otherwise && (
        <span class="fw-muted">
          Always fires. Its weight is the vote that another class must exceed.
        </span>
      )}
      {!parts.is_otherwise &&
        conditions.map((clause, i) => [
          i === 0 && firstKeyword ? null : i === 1 ? (
            <Select
              key="connective"
              label="Connective"
              value={connective}
              options={["AND", "OR"]}
              onChange={(value) => updateParts({ connective: value as RuleParts["connective"] })}
            />
          ) : (
            <span key={`word ${i}`} class="fw-keyword">
              {i ? connective : "IF"}
            </span>
          ),
          <div key={i} class="fw-row">
            <ClauseMenus
              name={`Condition ${i + 1}`}
              clause={clause}
              variables={ruleOptions.inputs}
              hedges={ruleOptions.hedges}
              isCategorical={ruleOptions.categorical_inputs.includes(clause.variable)}
              onChange={(updated) =>
                updateParts({ conditions: replaceOrRemove(conditions, i, updated) })
              }
            />
            <IconButton
              icon="close"
              label={`Remove condition ${i + 1}`}
              disabled={conditions.length === 1}
              onClick={() => updateParts({ conditions: replaceOrRemove(conditions, i) })}
            />
          </div>,
        ])}
      <span />
      <div class="fw-row">
        <button
          type="button"
          hidden={parts.is_otherwise}
          onClick={() =>
            updateParts({
              conditions: [...conditions, { variable, set, negated: false, hedges: [] }],
            })
          }
        >
          Add condition
        </button>
        {conditions.length > 1 && !parts.is_otherwise && (
          <Select
            label={`Operator for ${connective}`}
            value={parts[operator] ?? ""}
            options={[
              ["", `the system's ${connective}`],
              ...ruleOptions[operator].map((name) => [name, `${connective} by ${name}`] as const),
            ]}
            onChange={(name) => updateParts({ [operator]: name || null })}
          />
        )}
        {availableConsequents.length > 0 && (
          <button
            type="button"
            onClick={() => {
              const added = availableConsequents.filter(
                (c) => c.variable === availableConsequents[0].variable,
              );
              updateParts({ consequents: [...consequents, ...added] });
            }}
          >
            Add conclusion
          </button>
        )}
      </div>
      {consequents.map((consequent, i) => {
        const onChange = (updated?: ClauseState | FormulaState) =>
          updateParts({ consequents: replaceOrRemove(consequents, i, updated) });
        return [
          <span key={`then ${i}`} class="fw-keyword">
            {i ? "AND" : "THEN"}
          </span>,
          <div key={`conclusion ${i}`} class="fw-row">
            {"set" in consequent ? (
              <ClauseMenus
                name={`Conclusion ${i + 1}`}
                clause={consequent}
                variables={ruleOptions.outputs}
                hedges={ruleOptions.hedges}
                acceptsModifiers={ruleOptions.modifiable_outputs.includes(consequent.variable)}
                onChange={onChange}
              />
            ) : (
              <FormulaFields formula={consequent} onChange={onChange} />
            )}
            {consequents.length > 1 && (
              <IconButton
                icon="close"
                label={`Remove conclusion ${i + 1}`}
                onClick={() => onChange()}
              />
            )}
          </div>,
        ];
      })}
    </div>
  );
}
