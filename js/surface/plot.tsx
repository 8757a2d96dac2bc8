import { useEffect, useRef } from "preact/hooks";
import type { PlotlyFigure } from "../generated/protocol";
import { useWidth } from "../shared/axes";
import { useBundle } from "../shared/widget";

interface Plotly {
  react(element: Element, figure: PlotlyFigure & { config: object }): Promise<unknown>;
  purge(element: Element): void;
}

const PLOTLY_CONFIG = { displayModeBar: false, showSendToCloud: false, showTips: false };

/** Draws a 3-D plotly `figure`, in which Python has escaped the user's text. */
export function SurfacePlot({ figure, label }: { figure: PlotlyFigure; label: string }) {
  const plotly = useBundle<Plotly>("plotly-3d");
  const [containerRef, width] = useWidth();
  const plotRef = useRef<HTMLDivElement>(null);

  useEffect(() => {
    const element = plotRef.current as HTMLDivElement;
    return () => plotly?.purge(element);
  }, [plotly]);

  useEffect(() => {
    const element = plotRef.current as HTMLDivElement;
    const { color, fontFamily } = getComputedStyle(element);
    const layout = { ...figure.layout, width, font: { color, family: fontFamily, size: 12 } };
    plotly?.react(element, { data: figure.data, layout, config: PLOTLY_CONFIG });
  }, [plotly, figure, width]);

  return (
    <div ref={containerRef} class="fw-plot" role="img" aria-label={label}>
      <div ref={plotRef} style={{ height: `${figure.layout.height}px` }} />
    </div>
  );
}
