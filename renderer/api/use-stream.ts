import { useEffect, useEffectEvent, useState } from 'react';

export interface Stream<Value> {
  /** Unset until the first. */
  latest?: Value;
  error?: unknown;
}

/** Reads values for as long as the component shows. It opens once, so another source needs another `key`. */
export function useStream<Value>(open: (closed: AbortSignal) => AsyncIterable<Value>): Stream<Value> {
  const [stream, setStream] = useState<Stream<Value>>({});
  const read = useEffectEvent(async (closed: AbortSignal) => {
    try {
      for await (const latest of open(closed)) setStream({ latest });
    } catch (error) {
      if (!closed.aborted) setStream((before) => ({ ...before, error }));
    }
  });
  useEffect(() => {
    const closing = new AbortController();
    void read(closing.signal);
    return () => closing.abort();
  }, []);
  return stream;
}
