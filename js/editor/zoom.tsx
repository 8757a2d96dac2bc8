// Buttons that zoom and pan the editor's axis. Python bins the histogram for each zoom.

import type { MembershipEditorActions, SetState, VariableState } from "../generated/protocol";
import { IconButton } from "../shared/controls";
import { clamp } from "../shared/math";
import { useActions } from "../shared/widget";
import { getHandles } from "./handles";

const MAX_MAGNIFICATION = 1e6;

export function ZoomControls(props: {
  variable: VariableState;
  defaultZoom: [number, number] | null;
  /** The selected set, on whose handles a zoom centres. */
  shape?: SetState;
}) {
  const { variable, defaultZoom, shape } = props;
  const dispatch = useActions<MembershipEditorActions>();
  const { range, zoom } = variable;
  const [low, high] = zoom ?? range;
  const [center, width, fullWidth] = [(low + high) / 2, high - low, range[1] - range[0]];
  const setZoom = (limits: [number, number] | null) =>
    dispatch("set_zoom", { variable: variable.name, limits });
  function showWindow(newCenter: number, newWidth: number) {
    if (newWidth >= fullWidth * 0.999) return setZoom(null);
    const start = clamp(newCenter - newWidth / 2, [range[0], range[1] - newWidth]);
    const isAtEnd = start === range[1] - newWidth;
    return setZoom([start, isAtEnd ? range[1] : start + newWidth]);
  }
  function zoomIn() {
    const knots = (shape ? getHandles(shape) : [])
      .map(({ x }) => x)
      .filter((x) => low <= x && x <= high)
      .sort((a, b) => a - b);
    const middle = (knots.length - 1) / 2;
    const median = (knots[Math.floor(middle)] + knots[Math.ceil(middle)]) / 2;
    return showWindow(knots.length ? median : center, width / 2);
  }
  return (
    <span class="fw-pager fw-muted">
      {(zoom || defaultZoom) && (
        <button
          type="button"
          class="fw-borderless"
          onClick={() => setZoom(zoom ? null : defaultZoom)}
        >
          {zoom ? "Show whole range" : "Show most rows"}
        </button>
      )}
      {zoom && (
        <>
          <IconButton
            icon="previous"
            label="Pan left"
            disabled={low <= range[0]}
            onClick={() => showWindow(center - width / 2, width)}
          />
          <IconButton
            icon="next"
            label="Pan right"
            disabled={high >= range[1]}
            onClick={() => showWindow(center + width / 2, width)}
          />
        </>
      )}
      <IconButton
        icon="zoomOut"
        label="Zoom out"
        disabled={!zoom}
        onClick={() => showWindow(center, 2 * width)}
      />
      <IconButton
        icon="zoomIn"
        label="Zoom in"
        disabled={width * MAX_MAGNIFICATION < fullWidth}
        onClick={zoomIn}
      />
    </span>
  );
}
