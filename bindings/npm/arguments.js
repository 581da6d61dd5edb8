// WebAssembly would turn a value of the wrong kind into some number, so kinds are checked here.
// Ranges are the library's to check.

const most = 0xffffffff;

/** @type {(name: string, wanted: string, value: unknown) => TypeError} */
function refusal(name, wanted, value) {
  const given = typeof value === "string" ? `"${value}"` : Object(value).constructor?.name;
  const isPlain = Object(value) !== value && typeof value !== "string";
  return new TypeError(`${name} must be ${wanted}, not ${isPlain ? String(value) : given}`);
}

/** @type {(value: any) => boolean} */
const isCount = (value) => Number.isInteger(value) && value >= 0 && value <= most;

/** @type {(name: string, value: any) => number} */
export function count(name, value) {
  if (!isCount(value)) throw refusal(name, `a whole number from 0 to ${most}`, value);
  return value;
}

/** @type {(name: string, value: unknown) => number} */
export function number(name, value) {
  if (typeof value !== "number") throw refusal(name, "a number", value);
  return value;
}

/** @type {(name: string, value: unknown) => number} */
export function flag(name, value) {
  if (typeof value !== "boolean") throw refusal(name, "true or false", value);
  return Number(value);
}

/**
 * The place of a word among those of a C++ enum.
 * @type {(name: string, value: any, words: string[]) => number}
 */
export function choice(name, value, words) {
  if (!words.includes(value)) throw refusal(name, `one of ${words.join(", ")}`, value);
  return words.indexOf(value);
}

/**
 * @template {object} T
 * @param {T} options
 * @param {NoInfer<Required<T>>} defaults
 * @returns {Required<T>}
 */
export function withDefaults(options, defaults) {
  if (Object(options) !== options) throw refusal("options", "an object", options);
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  for (const [name] of given) choice("an option", name, Object.keys(defaults));
  return { ...defaults, ...Object.fromEntries(given) };
}

/** @type {(name: string, data: ArrayBufferLike | ArrayBufferView) => Uint8Array} */
export function bytesOf(name, data) {
  if (ArrayBuffer.isView(data)) {
    return new Uint8Array(data.buffer, data.byteOffset, data.byteLength);
  }
  if (data?.byteLength === undefined) throw refusal(name, "an ArrayBuffer or a view of one", data);
  return new Uint8Array(data);
}

/** @type {(name: string, values: ArrayLike<number>, width: number) => void} */
function checkArray(name, values, width) {
  if (typeof values !== "object" || !isCount(values?.length)) {
    throw refusal(name, "an array of numbers", values);
  }
  if (values.length % width !== 0) {
    throw new TypeError(`${name} has ${values.length} numbers, which is no multiple of ${width}`);
  }
}

/** @type {(indices: ArrayLike<number>) => Uint8Array} */
export function indexBytes(indices) {
  checkArray("indices", indices, 1);
  if (indices instanceof Uint32Array) return bytesOf("indices", indices);
  for (let i = 0; i < indices.length; i++) {
    if (!isCount(indices[i])) count(`indices[${i}]`, indices[i]);
  }
  return bytesOf("indices", new Uint32Array(indices));
}

/**
 * Rows of `width` numbers, as doubles.
 * @type {(name: string, values: ArrayLike<number>, width: number) => Uint8Array}
 */
export function rowBytes(name, values, width) {
  checkArray(name, values, width);
  if (values instanceof Float64Array) return bytesOf(name, values);
  for (let i = 0; i < values.length; i++) {
    if (typeof values[i] !== "number") number(`${name}[${i}]`, values[i]);
  }
  return bytesOf(name, new Float64Array(values));
}

/** @type {(name: string, value: unknown) => Uint8Array} */
export function textBytes(name, value) {
  if (typeof value !== "string") throw refusal(name, "a string", value);
  return new TextEncoder().encode(value);
}
