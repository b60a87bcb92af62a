/** Calls into Windows, for the services. The command line must not import this, since it loads a native module. */
import koffi from 'koffi';

/** Handles are small numbers. Memory is passed as a Buffer or a typed array. */
export type Handle = number;
type Value = number | bigint | string | ArrayBufferView | null | string[];

export interface Native<Result = number> {
  (...values: Value[]): Result;
  /** Runs on the thread pool, for a call that may block. */
  offThread(...values: Value[]): Promise<Result>;
}

/** Declares functions of a DLL by their C prototypes. Each is looked up when it is first called. */
export function library(file: string): <Result = number>(prototype: string) => Native<Result> {
  let loaded: ReturnType<typeof koffi.load> | undefined;
  return <Result>(prototype: string): Native<Result> => {
    let found: ReturnType<ReturnType<typeof koffi.load>['func']> | undefined;
    const bound = (): NonNullable<typeof found> => (found ??= (loaded ??= koffi.load(file)).func(prototype));
    const offThread = (...values: Value[]): Promise<Result> =>
      new Promise((resolve, reject) => {
        bound().async(...values, (error: Error | null, result: Result) => (error ? reject(error) : resolve(result)));
      });
    return Object.assign((...values: Value[]) => bound()(...values) as Result, { offThread });
  };
}

export const kernel32: ReturnType<typeof library> = library('kernel32.dll');
export const advapi32: ReturnType<typeof library> = library('advapi32.dll');

/** Bound at once, because a lazy look-up could overwrite the error code. */
const lastError = koffi.load('kernel32.dll').func('uint32_t GetLastError()') as () => number;
const formatMessage = kernel32(
  'uint32_t FormatMessageW(uint32_t flags, void *source, uint32_t code, uint32_t language, void *text, uint32_t room, void *inserts)',
);
export const closeHandle: Native = kernel32('int CloseHandle(intptr_t handle)');
export const localFree: Native = kernel32('intptr_t LocalFree(intptr_t memory)');

export class WindowsError extends Error {
  readonly code: number;

  constructor(code: number) {
    const text = Buffer.alloc(2048);
    const fromSystemOnOneLine = 0x12ff;
    const length = formatMessage(fromSystemOnOneLine, null, code, 0, text, text.length / 2, null);
    super(`${text.toString('utf16le', 0, 2 * length).replace(/[.\s]+$/, '')} (error ${code})`.trimStart());
    this.code = code;
  }
}

/** Passes on the result of a call that gives 0 when it fails. */
export function checked(result: number): number {
  if (result === 0) throw new WindowsError(lastError());
  return result;
}

/** The handle that a call leaves in the memory that it is given. */
export function handleFrom(call: (place: Buffer) => unknown): Handle {
  const place = Buffer.alloc(8);
  call(place);
  return Number(place.readBigInt64LE());
}
