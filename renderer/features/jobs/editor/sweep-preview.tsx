import Alert from '@mui/material/Alert';
import Box from '@mui/material/Box';
import type { ReactNode } from 'react';
import { fillCommandLine, hasPlaceholder, namePartsOf } from '../../../../core/formats/placeholders.ts';
import { isOverLines, rangesOf, sweepIndex, sweepLength, withIndex } from '../../../../core/model/sweep.ts';
import type { taskProperties } from '../../../../core/model/task-properties.ts';
import { doneVariable } from '../../../../core/model/variables/built-in.ts';
import { counted } from '../../../../core/model/wording.ts';
import { FieldGrid } from '../../../ui/form/fields.tsx';
import { Unreadable, valueIn, type Form } from '../../../ui/form/form.ts';
import { CodeBlock, Muted } from '../../../ui/text.tsx';

/** The first and last commands of a sweep. Nothing if its lines are still on the head. */
export function SweepPreview({ task }: { task: Form<typeof taskProperties> }): ReactNode {
  const [sweep, commandLine] = [valueIn(task, 'sweep'), valueIn(task, 'commandLine')];
  if (sweep instanceof Unreadable || !sweep || typeof commandLine !== 'string' || !commandLine) return null;
  if (sweep.inputs) return null;
  const length = sweepLength(sweep);
  if (rangesOf(sweep).some(({ start, end, step }) => step < 1 || end < start)) return null;
  const isWorker = valueIn(task, 'worker') === true;
  const lacksIndex = !isWorker && !isOverLines(sweep) && hasPlaceholder(commandLine) && !commandLine.includes('*');
  const line = (subtask: number): string => {
    const [input, index] = [sweep.lines?.[subtask - 1], sweepIndex(sweep, subtask)];
    if (isWorker) return input ?? String(index);
    return input === undefined
      ? withIndex(commandLine, index)
      : fillCommandLine(commandLine, namePartsOf(input, 'linux'), 'linux');
  };
  const lines = length <= 3 ? [1, 2, 3].slice(0, length).map(line) : [line(1), line(2), '…', line(length)];
  return (
    <FieldGrid>
      <Muted sx={{ pt: 0.7 }}>{counted(length, 'sub-task')}</Muted>
      <Box sx={{ minWidth: 0 }}>
        <CodeBlock>{lines.join('\n')}</CodeBlock>
        {lacksIndex && (
          <Alert severity="warning" sx={{ mt: 1 }}>
            Every step would run this same command. Write * for the index, or choose Lines to fill in {'{}'}.
          </Alert>
        )}
        {isWorker && (
          <Muted>
            The worker reads these lines. It ends each step by printing the value of {doneVariable}, a space and an exit
            code, and flushing its output.
          </Muted>
        )}
      </Box>
    </FieldGrid>
  );
}
