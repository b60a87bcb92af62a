import Alert from '@mui/material/Alert';
import Button from '@mui/material/Button';
import { useState, type ComponentProps, type ReactNode } from 'react';
import { loadLines } from '../../../core/contract/input-transfer.ts';
import { fileText } from '../../../core/formats/file-text.ts';
import { splitLines } from '../../../core/formats/input-lines.ts';
import { formatValue, parseValue } from '../../../core/formats/values.ts';
import { limits } from '../../../core/model/limits.ts';
import type { IndexRange, Sweep } from '../../../core/model/property.ts';
import { messageOf } from '../../../core/model/refusal.ts';
import { isOverLines, sweepLength, sweepOverLines } from '../../../core/model/sweep.ts';
import { api } from '../../api/call.ts';
import { attempt } from '../../app/attempt.ts';
import { bytesOf, pickFile, pickFiles } from '../../app/files.ts';
import { Choice } from '../controls.tsx';
import { Row } from '../layout.tsx';
import { Muted } from '../text.tsx';
import { monospace } from '../theme.ts';
import { useTyped, type ControlProps } from './control.ts';
import { Unreadable } from './form.ts';
import { Input, narrow, readInteger } from './text-controls.tsx';

export const sweepHelp =
  'Run once for each index, in place of each *, or for each line, in place of each {}. With indexes, {*} is a plain asterisk.';

const shapes = ['Range', 'List', 'Lines'] as const;
const mostLinesToEdit = 10_000;
/** A line that is one word with an asterisk, as in `data/*.csv`. */
const filePattern = /^\S*\*\S*$/m;

/** What is typed for each shape is kept, so that a look at another shape loses nothing. */
interface Typed extends Record<keyof IndexRange, string> {
  shape: (typeof shapes)[number];
  list: string;
  lines: string;
  /** Lines that came from a file or from the head. There may be a million, so the text box gets them only on request. */
  loaded: Sweep | null;
}

function typedOf(sweep: Sweep | null): Typed {
  const empty = { start: '', end: '', step: '', list: '', lines: '', loaded: null };
  if (!sweep) return { ...empty, shape: 'Range' };
  if (isOverLines(sweep)) return { ...empty, shape: 'Lines', loaded: sweep };
  if (sweep.more) return { ...empty, shape: 'List', list: formatValue({ type: 'sweep' }, sweep) };
  return { ...empty, shape: 'Range', start: String(sweep.start), end: String(sweep.end), step: String(sweep.step) };
}

function sweepOf(typed: Typed): Sweep | null {
  const { shape, list, lines, loaded } = typed;
  if (shape === 'Lines') return loaded ?? (lines.trim() === '' ? null : sweepOverLines(splitLines(lines)));
  // The comma makes a single number one index.
  if (shape === 'List') return parseValue({ type: 'sweep' }, list.replace(/^\s*-?\d+\s*$/, '$&,')) as Sweep | null;
  const [start, end] = [readInteger(typed.start), readInteger(typed.end)];
  if (start === null && end === null) return null;
  if (start === null || end === null) throw new Error('A sweep needs a start and an end.');
  return { start, end, step: readInteger(typed.step) ?? 1 };
}

export function SweepControl(props: ControlProps): ReactNode {
  const [typed, type] = useTyped(props, typedOf, sweepOf);
  const [fileName, setFileName] = useState('');
  const [hasFileNames, setHasFileNames] = useState(false);
  const { shape, loaded } = typed;
  const [pattern] = filePattern.exec(typed.lines) ?? [];
  const bound = (field: keyof IndexRange | 'list' | 'lines'): ComponentProps<typeof Input> => ({
    of: props,
    value: typed[field],
    onChange: (text: string) => type({ ...typed, [field]: text }),
  });

  async function load(): Promise<void> {
    const file = await pickFile('');
    if (!file) return;
    try {
      type({ ...typed, loaded: sweepOverLines(splitLines(fileText(await bytesOf(file, limits.inputBytes)))) });
      setFileName(file.name);
    } catch (error) {
      props.onChange(new Unreadable({ ...typed, loaded: null }, messageOf(error)));
    }
  }

  /** A page is told the names of the chosen files, and never their folder. */
  async function addFileNames(): Promise<void> {
    const names = (await pickFiles({ multiple: true })).map(({ name }) => name);
    if (names.length === 0) return;
    names.sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
    type({ ...typed, lines: [typed.lines.trimEnd(), ...names].filter(Boolean).join('\n') });
    setHasFileNames(true);
  }

  async function edit(sweep: Sweep): Promise<void> {
    const [task] = await loadLines(api, [{ sweep }]);
    type({ ...typed, lines: task!.sweep!.lines!.join('\n'), loaded: null });
  }

  return (
    <>
      <Row>
        <Choice
          label="Steps"
          options={shapes}
          value={shape}
          disabled={props.disabled}
          onChange={(chosen) => type({ ...typed, shape: chosen })}
          sx={{ width: 110, flexShrink: 0 }}
        />
        {shape === 'Range' && (
          <>
            from <Input {...bound('start')} name="Start" sx={narrow} />
            to <Input {...bound('end')} name="End" sx={narrow} />
            step <Input {...bound('step')} name="Step" placeholder="1" sx={narrow} />
          </>
        )}
        {shape === 'List' && <Input {...bound('list')} name="Indexes" placeholder="Such as 1,5,9-12" />}
        {shape === 'Lines' && !loaded && (
          <>
            <Button disabled={props.disabled} onClick={() => void addFileNames()}>
              Add File Names…
            </Button>
            <Button disabled={props.disabled} onClick={() => void load()}>
              Load Lines from File…
            </Button>
          </>
        )}
        {shape === 'Lines' && loaded && (
          <>
            <Muted noWrap>{[formatValue({ type: 'sweep' }, loaded), fileName].filter(Boolean).join(' from ')}</Muted>
            {sweepLength(loaded) <= mostLinesToEdit && (
              <Button disabled={props.disabled} onClick={() => void attempt(() => edit(loaded))}>
                Edit
              </Button>
            )}
            <Button disabled={props.disabled} onClick={() => type({ ...typed, loaded: null })}>
              Clear
            </Button>
          </>
        )}
      </Row>
      {shape === 'Lines' && !loaded && (
        <>
          <Input
            {...bound('lines')}
            name="Lines"
            placeholder="One step for each line"
            multiline
            minRows={3}
            maxRows={8}
            sx={{ mt: 1, p: 0, fontFamily: monospace, fontSize: 12 }}
          />
          {pattern && (
            <Alert severity="warning" sx={{ mt: 1, overflowWrap: 'anywhere' }}>
              Patterns are not expanded, so {pattern} is one step. For a step for each file, choose Add File Names, or
              use job submit /foreach in a shell.
            </Alert>
          )}
          {hasFileNames && (
            <Alert severity="info" sx={{ mt: 1 }}>
              Only the names were taken. Set Working Directory to the folder that holds these files on the nodes.
            </Alert>
          )}
        </>
      )}
    </>
  );
}
