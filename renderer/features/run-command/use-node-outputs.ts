import { useEffect, useState } from 'react';
import type { NodeProgress } from '../../../core/contract/api/clusrun.ts';
import { outputDecoder, type OutputDecoder } from '../../../core/formats/output-text.ts';
import { Refusal } from '../../../core/model/refusal.ts';
import { api } from '../../api/call.ts';
import { pause, whileVisible } from '../../api/waiting.ts';
import { fromBase64 } from '../../app/files.ts';

export interface NodeOutput extends Omit<NodeProgress, 'base64'> {
  /** The end of what it wrote. */
  text: string;
  isWhole: boolean;
}

interface Outputs {
  nodes?: NodeOutput[];
  error?: unknown;
}

/** There may be thousands of nodes. A task's own dialog has all of its output. */
const keptCharacters = 16_000;

async function follow(jobId: number, closed: AbortSignal, show: (outputs: Outputs) => void): Promise<void> {
  const byTask = new Map<number, { output: NodeOutput; decode: OutputDecoder }>();
  let offsets: { task: number; offset: number }[] | undefined;
  while (offsets?.length !== 0) {
    try {
      const asked = { jobId, offsets, waitMs: 20_000 };
      for (const { base64, ...progress } of await whileVisible(
        (signal) => api('clusrun.read', asked, signal),
        closed,
      )) {
        const { output: before, decode = await outputDecoder(progress.codePage) } = byTask.get(progress.task) ?? {};
        const text = (before?.text ?? '') + decode(fromBase64(base64));
        const isWhole = (before?.isWhole ?? true) && text.length <= keptCharacters;
        byTask.set(progress.task, { output: { ...progress, text: text.slice(-keptCharacters), isWhole }, decode });
      }
      const nodes = Array.from(byTask.values(), ({ output }) => output);
      show({ nodes });
      offsets = nodes.filter(({ complete }) => !complete).map(({ task, offset }) => ({ task, offset }));
      await pause(100);
    } catch (error) {
      if (closed.aborted) return;
      if (!(error instanceof Refusal && error.code === 'unavailable')) return show({ error });
      await pause(1000);
    }
  }
}

/** What a clusrun command has written on each of its nodes, growing as they write. */
export function useNodeOutputs(jobId: number): Outputs {
  const [outputs, show] = useState<Outputs>({});
  useEffect(() => {
    const closing = new AbortController();
    void follow(jobId, closing.signal, show);
    return () => closing.abort();
  }, [jobId]);
  return outputs;
}
