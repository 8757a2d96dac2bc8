/**
 * Return the centers of labels along one axis: within `[start, end]`, without overlap, and close to
 * `preferredCenters`. `sizes` are the labels' extents along that axis.
 */
export function layoutLabels(preferredCenters: number[], sizes: number[], [start, end]: number[]) {
  const order = [...preferredCenters.keys()].sort(
    (a, b) => preferredCenters[a] - preferredCenters[b],
  );
  const centers = [...preferredCenters];
  let edge = start;
  for (const i of order) {
    centers[i] = Math.max(centers[i], edge + sizes[i] / 2);
    edge = centers[i] + sizes[i] / 2;
  }
  edge = end;
  for (const i of order.reverse()) {
    centers[i] = Math.min(centers[i], edge - sizes[i] / 2);
    edge = centers[i] - sizes[i] / 2;
  }
  return centers;
}
