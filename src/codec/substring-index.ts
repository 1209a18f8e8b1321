const LONGEST_GRAM = 32;
const MULTIPLIER = 0x01000193;

/** A hash table of all the substrings of one length. Each bucket is a linked list of offsets, in rising order. */
interface Table {
  bits: number;
  counts: Int32Array;
  first: Int32Array;
  next: Int32Array;
}

/** Finds strings in a long text without reading all of it for each, which would take quadratic time for many. */
export class SubstringIndex {
  /** By the substrings' length, which is a power of two. Each is made at its first use. */
  private readonly tables = new Map<number, Table>();

  constructor(private readonly text: string) {}

  /** Each offset where a string that is not empty stands, in order. Only those of its rarest part are tried. */
  *offsetsOf(wanted: string): Generator<number> {
    const length = Math.min(2 ** Math.floor(Math.log2(wanted.length)), LONGEST_GRAM);
    const { bits, counts, first, next } = this.tables.get(length) ?? this.addTable(length);
    let [rarest, shift] = [-1, 0];
    eachBucket(wanted, length, bits, (bucket, offset) => {
      if (rarest < 0 || (counts[bucket] as number) < (counts[rarest] as number)) [rarest, shift] = [bucket, offset];
    });
    for (let at = first[rarest] as number; at >= 0; at = next[at] as number) {
      if (at >= shift && this.text.startsWith(wanted, at - shift)) yield at - shift;
    }
  }

  private addTable(length: number): Table {
    const bits = Math.ceil(Math.log2(this.text.length / 4 + 2));
    const counts = new Int32Array(2 ** bits);
    const first = new Int32Array(2 ** bits).fill(-1);
    const next = new Int32Array(this.text.length);
    eachBucket(this.text, length, bits, (bucket, offset) => {
      next[offset] = first[bucket] as number;
      first[bucket] = offset;
      counts[bucket] = (counts[bucket] as number) + 1;
    });
    const table = { bits, counts, first, next };
    this.tables.set(length, table);
    return table;
  }
}

/** Visits each substring of a length, from the last to the first, with a rolling hash. */
function eachBucket(text: string, length: number, bits: number, visit: (bucket: number, offset: number) => void): void {
  let oldest = 1;
  for (let count = 0; count < length; count++) oldest = Math.imul(oldest, MULTIPLIER);
  let hash = 0;
  for (let at = text.length - 1; at >= 0; at--) {
    const leaving = at + length < text.length ? Math.imul(text.charCodeAt(at + length), oldest) : 0;
    hash = (Math.imul(hash, MULTIPLIER) + text.charCodeAt(at) - leaving) | 0;
    // Fibonacci hashing: the top bits of this product depend on all of the hash.
    if (at + length <= text.length) visit(Math.imul(hash, 0x9e3779b1) >>> (32 - bits), at);
  }
}
