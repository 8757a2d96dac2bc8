// The report's sections on one system: its rules, settings and sets.

import { useRef, useState } from "preact/hooks";
import { MembershipChart } from "../editor/chart";
import { HistogramLegend, LevelCounts } from "../editor/histogram";
import type {
  ExportedRow,
  ExportedSystem,
  ExportedVariable,
  RuleRow,
  RuleToken,
  SortOrder,
} from "../generated/protocol";
import { CalibrationDetails } from "../rules/scores";
import { RuleGrid } from "../rules/table";
import { Swatch } from "../shared/controls";
import { formatCount } from "../shared/format";

const getSearchText = ({ name, tokens }: RuleRow) =>
  [name, ...tokens.flatMap((token) => [token.variable, token.verb, token.text])]
    .join(" ")
    .toLowerCase();

function RuleList({
  rules,
  columns,
  intercepts,
  points_note,
  calibrations,
  onTokenSelect,
}: ExportedSystem & { onTokenSelect: (token: RuleToken) => void }) {
  const hasContributions = columns.includes("contribution");
  const [query, setQuery] = useState("");
  const [sort, setSort] = useState<SortOrder>({
    column: hasContributions ? "contribution" : "index",
    descending: hasContributions,
  });
  const getSortKey = (rule: RuleRow) => {
    const value = [rule[sort.column] ?? 0].flat().at(-1) as number;
    return sort.column === "points" ? value : Math.abs(value);
  };
  const searchTerms = query.toLowerCase().split(/\s+/);
  const matchingRules = rules
    .filter((rule) => searchTerms.every((term) => getSearchText(rule).includes(term)))
    .sort((a, b) => (getSortKey(a) - getSortKey(b)) * (sort.descending ? -1 : 1));
  return (
    <section>
      <div class="fw-row fw-section-heading">
        <h2>{hasContributions ? "Rules that take part" : "Rules"}</h2>
        {matchingRules.length < rules.length && (
          <span class="fw-muted">
            {matchingRules.length} of {formatCount(rules.length, "rule")}
          </span>
        )}
        <input
          type="search"
          class="fw-align-end fw-screen-only"
          aria-label="Filter rules"
          placeholder="Filter rules"
          onInput={(event) => setQuery(event.currentTarget.value)}
        />
      </div>
      <RuleGrid
        rules={matchingRules}
        onSort={setSort}
        {...{ columns, intercepts, sort, onTokenSelect }}
      />
      <p class="fw-muted fw-note">
        {points_note}{" "}
        {columns.includes("support") && "Support is a rule's mean firing over the rows. "}
        {columns.includes("confidence") &&
          "Confidence is the share of that firing on rows of the rule's class."}
      </p>
      {calibrations.map((calibration) => (
        <CalibrationDetails key={calibration.output} {...calibration} />
      ))}
    </section>
  );
}

function DefinitionTable({ entries }: { entries: [string, string][] }) {
  return (
    <table class="fw-definitions">
      <tbody>
        {entries.map(([label, text]) => (
          <tr key={label}>
            <th scope="row">{label}</th>
            <td>{text}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function VariableCard(props: {
  variable: ExportedVariable;
  selectedSet?: string;
  marker?: number;
}) {
  const { variable, selectedSet, marker } = props;
  const { name, levels, sets, histogram, set_descriptions } = variable;
  const selected = sets.findIndex((set) => set.name === selectedSet);
  return (
    <div class="fw-variable" data-variable={name}>
      <h3>{name}</h3>
      {levels && (histogram ? <LevelCounts {...{ levels, histogram }} /> : levels.join(" · "))}
      {sets.length > 0 && (
        <div class="fw-sections">
          <MembershipChart {...{ variable, selected, marker }} />
          <table>
            <tbody>
              {sets.map((set, index) => (
                <tr key={set.name} aria-current={index === selected}>
                  <td>
                    <Swatch color={set.color}>
                      <b>{set.name}</b>
                    </Swatch>
                  </td>
                  <td>
                    {set_descriptions[index][0]}
                    <div class="fw-muted fw-note">{set_descriptions[index][1]}</div>
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
      <HistogramLegend histogram={histogram} />
    </div>
  );
}

/** With a `row`, the rules and the sets show that row's degrees and values. */
export function SystemSections({ system, row }: { system: ExportedSystem; row?: ExportedRow }) {
  const [selection, setSelection] = useState<RuleToken>();
  const setsRef = useRef<HTMLElement>(null);
  function revealSet(token: RuleToken) {
    setSelection(token);
    const index = system.variables.findIndex(({ name }) => name === token.variable);
    setsRef.current?.querySelectorAll(".fw-variable")[index]?.scrollIntoView({ block: "center" });
  }
  return (
    <>
      <RuleList key={!row} {...system} {...row} onTokenSelect={revealSet} />
      {system.full_rules.length > 0 && (
        <section>
          <h2>Long rules in full</h2>
          <DefinitionTable entries={system.full_rules} />
        </section>
      )}
      {system.linear_terms.length > 0 && (
        <section>
          <h2>Linear terms</h2>
          <DefinitionTable entries={system.linear_terms} />
        </section>
      )}
      <section class="fw-no-page-break">
        <h2>Defaults and operators</h2>
        <DefinitionTable entries={system.settings} />
      </section>
      <section ref={setsRef}>
        <h2>Sets</h2>
        <p class="fw-muted fw-note">
          Each set is described by the values where it reaches half of its height.{" "}
          {system.variables_note}
        </p>
        {system.variables.map((variable) => (
          <VariableCard
            key={variable.name}
            variable={variable}
            selectedSet={variable.name === selection?.variable ? selection.set : undefined}
            marker={row?.inputs.find(({ name }) => name === variable.name)?.value as number}
          />
        ))}
      </section>
    </>
  );
}
