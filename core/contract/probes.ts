/**
 * What the diagnostics ask of a node. The probe program reads `[name, question]` as JSON from the
 * variable DROVER_PROBE, and prints one line: `answer`, a space, and JSON.
 */
import { z } from 'zod';

export interface ProbeQuestions {
  version: null;
  clock: null;
  configuration: null;
  /** Empty for the data and temporary folders. */
  disk: { folder: string };
  resolve: { names: string[] };
  /** Echoes to callers that begin with the token, at these addresses only, until it is stopped. */
  listen: { addresses: string[]; token: string };
  connect: { peers: { address: string; port: number }[]; token: string; count: number };
  /** In the shared folder. Each file holds its own name. */
  write: { folder: string; file: string };
  read: { folder: string; files: string[] };
  remove: { folder: string; file: string };
  hasMpi: null;
  /** Run by mpiexec, as every rank. Rank 0 answers, for each rank and the next. */
  pingPong: null;
}

const text = z.string().max(8192);
const fault = z.object({ error: text });

function orFault<Shape extends z.ZodRawShape>(shape: Shape): z.ZodUnion<[typeof fault, z.ZodObject<Shape>]> {
  return z.union([fault, z.object(shape)]);
}

export const probeAnswers = {
  version: z.object({ drover: text, node: text }),
  /** `ageMs` is how long the probe had run when it read the clock. */
  clock: z.object({ time: z.number(), ageMs: z.number() }),
  configuration: z.array(z.tuple([text, text])),
  disk: z.array(orFault({ folder: text, freeMb: z.number(), totalMb: z.number() })),
  /** No addresses for a name that does not resolve. */
  resolve: z.array(z.array(text)),
  listen: z.array(orFault({ port: z.int().min(1).max(65_535) })),
  connect: z.array(orFault({ medianMs: z.number() })),
  write: fault.nullable(),
  read: z.array(z.boolean()),
  remove: z.null(),
  hasMpi: z.boolean(),
  pingPong: z.array(z.object({ latencyMicroseconds: z.number(), megabytesPerSecond: z.number() })),
} satisfies Record<keyof ProbeQuestions, z.ZodType>;

export type ProbeName = keyof ProbeQuestions;
export type ProbeAnswer<Name extends ProbeName> = z.infer<(typeof probeAnswers)[Name]>;
export type Probes = {
  [Name in ProbeName]: (question: ProbeQuestions[Name]) => ProbeAnswer<Name> | Promise<ProbeAnswer<Name>>;
};
