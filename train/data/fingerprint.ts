function mix(value: number): number {
  value = Math.imul(value ^ (value >>> 16), 0x85ebca6b);
  value = Math.imul(value ^ (value >>> 13), 0xc2b2ae35);
  return (value ^ (value >>> 16)) >>> 0;
}

/** A 53-bit hash that ignores case and spaces, so that millions of texts can be compared without a set of strings. */
export function fingerprint(text: string, seed = 0): number {
  const lower = text.toLowerCase();
  let low = mix(seed + 0x9e3779b9);
  let high = mix(low + Math.floor(seed / 2 ** 32) + 1);
  for (let index = 0; index < lower.length; index++) {
    const code = lower.charCodeAt(index);
    if (code === 32) continue;
    low = Math.imul(low ^ code, 0x01000193);
    high = Math.imul(high ^ code, 0x5bd1e995);
    high ^= high >>> 15;
  }
  return (mix(high + low) >>> 11) * 2 ** 32 + mix(low);
}

export function fingerprints(texts: readonly string[], seed = 0): Float64Array {
  const prints = new Float64Array(texts.length);
  texts.forEach((text, index) => (prints[index] = fingerprint(text, seed)));
  return prints;
}

/** The distinct values, in rising order. */
export function distinct(prints: Float64Array): Float64Array {
  const sorted = prints.slice().sort();
  let count = 0;
  for (const print of sorted) if (count === 0 || print !== sorted[count - 1]) sorted[count++] = print;
  return sorted.subarray(0, count);
}
