// Decodes the state that fuzzywidgets/widgets/shared/transport.py encodes.

const TYPED_ARRAYS = { float32: Float32Array, float64: Float64Array, int32: Int32Array };

/** Replace each encoded NumPy array with a typed array, or a list of them for a matrix. */
export function decodeArrays(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(decodeArrays);
  if (value === null || typeof value !== "object") return value;
  if ("buffer" in value && ArrayBuffer.isView(value.buffer)) {
    const { dtype, shape } = value as unknown as {
      dtype: keyof typeof TYPED_ARRAYS;
      shape: number[];
    };
    const { buffer, byteOffset, byteLength } = value.buffer;
    // The copy aligns the bytes, which typed arrays require.
    const flat = new TYPED_ARRAYS[dtype](
      buffer.slice(byteOffset, byteOffset + byteLength) as ArrayBuffer,
    );
    if (shape.length < 2) return flat;
    const [rowCount, columnCount] = shape;
    return Array.from({ length: rowCount }, (_, i) =>
      flat.subarray(i * columnCount, (i + 1) * columnCount),
    );
  }
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, decodeArrays(item)]));
}
