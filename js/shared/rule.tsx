// Renders the tokens of fuzzywidgets/plotting/rule_tokens.py.
import type { Degree, RuleToken } from "../generated/protocol";
import { Swatch } from "./controls";
import { formatDegree } from "./format";

/** Use exponent notation below 0.005, where a nonzero product of degrees would round to 0. */
const formatSmallDegree = (value: number | null) =>
  value && value < 0.005 ? value.toExponential(0) : formatDegree(value);

export const formatDegreeOrInterval = (value: Degree) =>
  Array.isArray(value)
    ? [...new Set(value.map((bound) => formatDegree(bound)))].join("–")
    : formatSmallDegree(value);

function Proposition({
  token,
  onTokenSelect,
}: {
  token: RuleToken;
  onTokenSelect?: (token: RuleToken) => unknown;
}) {
  const body = (
    <>
      {token.subject ?? token.variable} <span class="fw-muted">{token.verb}</span>{" "}
      {token.color ? (
        <Swatch color={token.color}>
          <b>{token.text}</b>
        </Swatch>
      ) : (
        token.text
      )}
      {token.meaning && <span class="fw-muted"> ({token.meaning})</span>}
      {token.degree !== undefined && (
        <span class="fw-degree">
          {token.degree === null ? "missing" : formatDegreeOrInterval(token.degree)}
        </span>
      )}
    </>
  );
  if (!onTokenSelect || token.set === undefined) return <span class="fw-proposition">{body}</span>;
  return (
    <button
      type="button"
      class="fw-proposition"
      title="Open in the editor"
      onClick={() => onTokenSelect(token)}
    >
      {body}
    </button>
  );
}

export function RuleText({
  tokens,
  onTokenSelect,
}: {
  tokens: RuleToken[];
  onTokenSelect?: (token: RuleToken) => unknown;
}) {
  // Group the tokens into clauses, so that lines wrap only before a keyword.
  const clauses: RuleToken[][] = [];
  for (const token of tokens) {
    if (/^(IF|AND|OR|THEN|OTHERWISE)$/.test(token.text) && token.variable === undefined)
      clauses.push([]);
    clauses.at(-1)?.push(token);
  }
  const renderToken = (token: RuleToken, i: number) => [
    token.variable === undefined ? (
      <span key={i} class="fw-keyword">
        {token.text}
      </span>
    ) : (
      <Proposition key={i} token={token} onTokenSelect={onTokenSelect} />
    ),
    " ",
  ];
  return (
    <span class="fw-rule-text">
      {clauses.map((clause, i) => [
        <span key={i} class="fw-clause">
          {clause.map(renderToken)}
        </span>,
        " ",
      ])}
    </span>
  );
}
