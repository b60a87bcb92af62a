/** By TraceLevel. */
export const traceLevelNames: string[] = [
  '0: nothing',
  '1: errors',
  '2: warnings and errors',
  '3: also starts, stops and connections',
  '4: everything',
];
