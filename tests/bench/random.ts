/** Gives whole numbers below `count`, the same ones in each run. */
export function seededPicker(): (count: number) => number {
  let state = 1;
  return (count) => (state = (state * 48_271) % 2_147_483_647) % count;
}
