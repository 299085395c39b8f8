/** Numbers 32-bit hash keys from 0 as they come. It holds millions of them in a fraction of a Map's time and memory. */
export class KeyIndex {
  size = 0;
  readonly keys: Uint32Array;
  private readonly slots: Int32Array;

  constructor(readonly capacity: number) {
    this.keys = new Uint32Array(capacity);
    this.slots = new Int32Array(2 ** Math.ceil(Math.log2(capacity * 1.25 + 2))).fill(-1);
  }

  /** -1 for a key that was never added. */
  find(key: number): number {
    return this.slots[this.slotOf(key)];
  }

  add(key: number): number {
    const slot = this.slotOf(key);
    if (this.slots[slot] < 0) {
      this.keys[this.size] = key;
      this.slots[slot] = this.size++;
    }
    return this.slots[slot];
  }

  private slotOf(key: number): number {
    const mask = this.slots.length - 1;
    let slot = key & mask;
    while (this.slots[slot] >= 0 && this.keys[this.slots[slot]] !== key) slot = (slot + 1) & mask;
    return slot;
  }
}
