// Decodes the service's MessagePack. Parsing a dense cap's samples as JSON would take a core.

const text = new TextDecoder();

/** @param {ArrayBuffer} buffer @returns {any} Arrays come as tensors. */
export function unpack(buffer) {
  const view = new DataView(buffer);
  let at = 0;

  /** @param {number} size @returns {number} Where those bytes begin. */
  function take(size) {
    at += size;
    return at - size;
  }

  /** @param {number} size */
  function unsigned(size) {
    let sum = 0;
    for (let i = 0; i < size; i++) sum = sum * 256 + view.getUint8(at++);
    return sum;
  }

  /** @param {number} size */
  const string = (size) => text.decode(new Uint8Array(buffer, take(size), size));

  /** @param {number} length @returns {unknown[]} */
  const list = (length) => Array.from({ length }, value);

  /** @param {number} length */
  function map(length) {
    const fields = Object.fromEntries(Array.from({ length }, () => [value(), value()]));
    return fields.data instanceof ArrayBuffer ? tensor(fields) : fields;
  }

  /** @returns {unknown} */
  function value() {
    const tag = view.getUint8(at++);
    if (tag < 0x80) return tag;
    if (tag < 0x90) return map(tag - 0x80);
    if (tag < 0xa0) return list(tag - 0x90);
    if (tag < 0xc0) return string(tag - 0xa0);
    if (tag >= 0xe0) return tag - 0x100;
    if (tag === 0xc0) return null;
    if (tag === 0xc2 || tag === 0xc3) return tag === 0xc3;
    if (tag >= 0xc4 && tag <= 0xc6) {
      const size = unsigned(1 << (tag - 0xc4));
      return buffer.slice(take(size), at); // a copy, since typed arrays must be aligned
    }
    if (tag === 0xca) return view.getFloat32(take(4));
    if (tag === 0xcb) return view.getFloat64(take(8));
    if (tag >= 0xcc && tag <= 0xcf) return unsigned(1 << (tag - 0xcc));
    if (tag === 0xd0) return view.getInt8(take(1));
    if (tag === 0xd1) return view.getInt16(take(2));
    if (tag === 0xd2) return view.getInt32(take(4));
    if (tag === 0xd3) return Number(view.getBigInt64(take(8)));
    if (tag >= 0xd9 && tag <= 0xdb) return string(unsigned(1 << (tag - 0xd9)));
    if (tag === 0xdc || tag === 0xdd) return list(unsigned(2 << (tag - 0xdc)));
    if (tag === 0xde || tag === 0xdf) return map(unsigned(2 << (tag - 0xde)));
    throw new TypeError(`MessagePack type 0x${tag.toString(16)} is not in the wire format.`);
  }

  return value();
}

/**
 * @param {{dtype: string, shape: number[], data: ArrayBuffer}} array
 * @returns {import("./types.js").Tensor}
 */
function tensor({ dtype, shape, data }) {
  if (dtype === "float32") return { shape, data: new Float32Array(data) };
  if (dtype === "float64") return { shape, data: new Float64Array(data) };
  if (dtype === "int64") return { shape, data: Float64Array.from(new BigInt64Array(data), Number) };
  return { shape, data: new Uint8Array(data) };
}
