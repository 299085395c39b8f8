// IEEE half precision, which Node 20 has no array for.
const LARGEST = 65504;

export function toHalves(values: Float32Array): Uint16Array {
  return Uint16Array.from(values, (value) => {
    const size = Math.min(Math.abs(value), LARGEST);
    const exponent = Math.max(-14, Math.floor(Math.log2(size)));
    // A fraction that rounds up to 1 carries into the exponent, as it should.
    return (value < 0 ? 0x8000 : 0) + ((exponent + 14) << 10) + Math.round(size * 2 ** (10 - exponent));
  });
}

export function fromHalves(halves: Uint16Array): Float32Array {
  const sizes = Float32Array.from({ length: 0x8000 }, (_, bits) => {
    const [exponent, fraction] = [bits >> 10, bits & 0x3ff];
    return exponent === 0 ? fraction * 2 ** -24 : (1024 + fraction) * 2 ** (exponent - 25);
  });
  return Float32Array.from(halves, (bits) => (bits & 0x8000 ? -sizes[bits & 0x7fff] : sizes[bits]));
}
