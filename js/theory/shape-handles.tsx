// The set editor's handles, for a shape on any chart.
import { applyDrag } from "../editor/drag";
import { getHandles, type Handle } from "../editor/handles";
import type { DraggableShape, SetState } from "../generated/protocol";
import type { Scale } from "../shared/axes";
import { useOptimisticValue } from "../shared/gestures";
import { sampleCurve } from "../shared/shapes";
import { DragHandle } from "./handle";

const WHOLE_SET_HANDLE_DEGREE = 0.75;

interface ShapeHandlesProps extends DraggableShape {
  scales: [Scale, Scale];
  /** Whether a further handle, which shows `name`, moves the whole set. */
  isTranslatable?: boolean;
  onChange: (shape: SetState) => Promise<unknown>;
}

export function ShapeHandles({ name, color, scales, onChange, ...props }: ShapeHandlesProps) {
  const [draft, sendShape] = useOptimisticValue<SetState>();
  const shape = draft ?? props.shape;
  const [x, y] = scales;
  const range = x.domain() as [number, number];
  const partition = { sets: [shape], locked: [false], linked: false, range };
  const draftPoints = draft && sampleCurve(draft, ...range).map(([a, b]) => `${x(a)},${y(b)}`);
  const handles = getHandles(shape);
  const knots = handles.filter((handle) => handle.isKnot);
  const centerX = knots.reduce((sum, knot) => sum + knot.x, 0) / knots.length;
  function dragShape(handle: Handle | undefined, dx: number, dy: number) {
    const [moved] = applyDrag(partition, { set: 0, handle }, dx, dy);
    sendShape(moved, () => onChange(moved));
  }
  return (
    <g>
      <polyline points={draftPoints?.join(" ")} fill="none" stroke={color} stroke-width={1.75} />
      {props.isTranslatable && knots.length > 0 && (
        <DragHandle
          label={`${name} whole set`}
          text={name}
          point={[centerX, WHOLE_SET_HANDLE_DEGREE]}
          axis="x"
          radius={11}
          {...{ scales, color }}
          onMove={(newX) => dragShape(undefined, newX - centerX, 0)}
        />
      )}
      {handles.map((handle) => (
        <DragHandle
          key={handle.name}
          label={`${name} ${handle.name}`}
          point={[handle.x, handle.y]}
          axis={handle.axis}
          {...{ scales, color }}
          onMove={(newX, newY) => dragShape(handle, newX - handle.x, newY - handle.y)}
        />
      ))}
    </g>
  );
}
