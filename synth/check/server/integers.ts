export function fitsInt32(value: number): boolean {
  return value >= -(2 ** 31) && value < 2 ** 31;
}

/** Both ends of the range are rounded outward when they are read as JavaScript numbers, and written so. */
export function fitsInt64(value: number): boolean {
  return Math.abs(value) < 2 ** 63;
}
