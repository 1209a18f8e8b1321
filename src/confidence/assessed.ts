/** A value, and how far to trust it. */
export interface Assessed<T> {
  value: T;
  /** From 0 to 1, that the whole value is right. */
  confidence: number;
  /** The same for each path in the value, such as `$.lines[2].price`. */
  fields: Record<string, number>;
  /** Whether the calibration's promise covers it. Always false with no calibration. */
  isSure: boolean;
}
