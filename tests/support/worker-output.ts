import { StepEnds } from '../../core/node/runner/workers/step-ends.ts';

/** Scans a worker's output in reads of one size. M stands for the marker. */
export function scanInReads(text: string, size: number): [output: string, exitCodes: number[]] {
  const ends = new StepEnds();
  const bytes = Buffer.from(text.replaceAll('M', ends.marker));
  const reads = Array.from({ length: Math.ceil(bytes.length / size) }, (_, place) =>
    ends.scan(bytes.subarray(place * size, (place + 1) * size)),
  );
  const whole = Buffer.concat([...reads.map(({ output }) => output), ends.flush() ?? Buffer.alloc(0)]);
  return [whole.toString().replaceAll(ends.marker, 'M'), reads.flatMap(({ exitCodes }) => exitCodes)];
}
