"""`ParetoPlot`: the trade-off between score and size."""

from typing import TYPE_CHECKING, TypedDict

from ...plotting.rule_tokens import RuleToken, tokenize_rule
from ...workbench.history import validate_index
from ..shared import fallbacks
from ..shared.view import View
from ..shared.widget import action
from .front import FrontState, build_front_state, render_front

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

MAX_PREVIEW_RULES = 8


class ParetoPlotState(TypedDict):
    front: FrontState | None


class SolutionPreview(TypedDict):
    rules: list[list[RuleToken]]
    rule_count: int


class ParetoPlot(View):
    """The size of each Pareto solution against its training and held-out scores.

    Pointing at a solution previews its rules. A click loads it in every view, as one step.

    The parameters are those of `Explorer`.
    """

    bundle_name = "pareto"

    def compute_state(self) -> ParetoPlotState:
        return {"front": build_front_state(self.workbench) if self.workbench.front else None}

    def figure(self) -> "Figure":
        """Return the plot as a plotly figure, with one trace for each series of scores."""
        if not self.workbench.front:
            raise ValueError('This model has no Pareto front. Fit it with algorithm="nsga2".')
        figure = super().figure()
        figure.data = [trace for trace in figure.data if trace.mode == "lines"]
        return figure.update_traces(mode="lines+markers")

    def fallback(self) -> str:
        return fallbacks.render_page(self, render_front(self.workbench))

    @action
    def preview_solution(self, index: int) -> SolutionPreview:
        """Return the tokens of the first rules of solution `index`."""
        front = self.workbench.front
        system = front[validate_index(index, len(front), "Pareto solution")].system
        indices = range(min(len(system.rules), MAX_PREVIEW_RULES))
        return {
            "rules": [tokenize_rule(system, i) for i in indices],
            "rule_count": len(system.rules),
        }

    @action
    def load_solution(self, index: int) -> None:
        """Make solution `index` the current system."""
        self.workbench.load_solution(index)
