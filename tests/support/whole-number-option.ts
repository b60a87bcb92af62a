/** The value of a script's option. The script exits if it is no whole number. */
export function wholeNumberOption<Name extends string>(values: Record<NoInfer<Name>, string>, name: Name): number {
  if (/^[1-9]\d{0,6}$/.test(values[name])) return Number(values[name]);
  console.error(`--${name} takes a whole number from 1 to 9999999, not "${values[name]}".`);
  return process.exit(2);
}
