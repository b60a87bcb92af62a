import Box from '@mui/material/Box';
import Button from '@mui/material/Button';
import type { UseQueryResult } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import type { InputOf, MethodName, ResultOf } from '../../../core/contract/api.ts';
import { logLevels, type LogEntry, type LogLevel } from '../../../core/model/log-entry.ts';
import { api } from '../../api/call.ts';
import { useApi } from '../../api/queries.ts';
import { attempt } from '../../app/attempt.ts';
import { Check, Choice, SearchField } from '../controls.tsx';
import { ExportButton } from '../export-button.tsx';
import { useSettled } from '../hooks.ts';
import { Fill, Spacer, Toolbar } from '../layout.tsx';
import { Empty, Loaded } from '../states.tsx';
import { useFollow } from './follow.ts';
import { LogLines, preciseTimeText } from './log-lines.tsx';

/** The methods that take a log window. */
type LogMethod = { [Name in MethodName]: ResultOf<Name> extends LogEntry[] ? Name : never }[MethodName];

interface LogViewProps<Name extends LogMethod> {
  /** Also names its exported file. */
  label: string;
  method: Name;
  input: InputOf<Name>;
  /** Some of it is read from a node's files, of whose changes the head does not hear. */
  fromFiles?: boolean;
  empty?: ReactNode;
  /** More for the toolbar. */
  controls?: ReactNode;
}

const windowSize = 300;
const filePollMs = 2000;
const exportWindowSize = 10_000;

const levelNames: Record<LogLevel, string> = {
  Error: 'Errors',
  Warning: 'Warnings and errors',
  Information: 'All but trace',
  Trace: 'All levels',
};

/** What shows while the log is not followed. */
interface Held {
  question: string;
  entries: LogEntry[];
  hasEarlier: boolean;
}

function OneLog<Name extends LogMethod>({
  label,
  method,
  input,
  fromFiles,
  empty,
  controls,
}: LogViewProps<Name>): ReactNode {
  const [level, setLevel] = useState<LogLevel>('Trace');
  const [search, setSearch] = useState('');
  const asked = { ...input, level, search: useSettled(search.trim()), limit: windowSize };
  const question = JSON.stringify(asked);

  const [lastHeld, hold] = useState<Held | null>(null);
  const held = lastHeld?.question === question ? lastHeld : null;
  const query = useApi(method, asked, {
    enabled: !held,
    keepPrevious: true,
    everyMs: fromFiles ? filePollMs : undefined,
  }) as UseQueryResult<LogEntry[]>;
  const newest = query.data ?? [];
  const shown = held ?? { question, entries: newest, hasEarlier: newest.length === windowSize };
  const scrolling = useFollow(!held, () => hold(shown));

  const read = (range: object): Promise<LogEntry[]> => api(method, { ...asked, ...range }) as Promise<LogEntry[]>;

  async function showEarlier(): Promise<void> {
    const earlier = await read({ before: shown.entries[0]?.id });
    // The browser keeps the lines in view in their place, unless it is scrolled to the very top.
    scrolling.ref.current?.scrollBy(0, 40);
    hold({ question, entries: [...earlier, ...shown.entries], hasEarlier: earlier.length === windowSize });
  }

  async function* text(): AsyncIterable<string> {
    for (let after: number | undefined = -1; after !== undefined;) {
      const entries = await read({ after, limit: exportWindowSize });
      yield entries
        .map(
          (entry) =>
            `${preciseTimeText(entry.time)}\t${entry.level}\t${entry.source}\t${entry.message.replaceAll('\n', '\n\t')}\n`,
        )
        .join('');
      after = entries[exportWindowSize - 1]?.id;
    }
  }

  const narrowed = asked.search !== '' || level !== 'Trace';
  return (
    <Fill>
      <Toolbar>
        <SearchField label="Search the log" value={search} onChange={setSearch} />
        <Choice
          label="Level"
          options={logLevels}
          textOf={(name) => levelNames[name]}
          value={level}
          onChange={setLevel}
        />
        {controls}
        <Spacer />
        <Check label="Follow" value={!held} onChange={(follow) => hold(follow ? null : shown)} />
        <ExportButton label="Export Log" fileName={`${label}.log`} parts={text} />
      </Toolbar>
      <Box
        {...scrolling}
        role="log"
        aria-live="off"
        aria-label={label}
        tabIndex={0}
        sx={{ flex: 1, minHeight: 0, overflow: 'auto', containerType: 'inline-size' }}
      >
        {shown.hasEarlier && (
          <Button sx={{ m: 0.5, overflowAnchor: 'none' }} onClick={() => void attempt(showEarlier)}>
            Show Earlier Entries
          </Button>
        )}
        {shown.entries.length > 0 ? (
          <LogLines entries={shown.entries} />
        ) : (
          <Loaded query={query}>
            {() => (!narrowed && empty) || <Empty text={narrowed ? 'No entries match.' : 'This log has no entries.'} />}
          </Loaded>
        )}
      </Box>
    </Fill>
  );
}

/** The one log view: any log of the API, with follow, level, search and export. */
export function LogView<Name extends LogMethod>(props: LogViewProps<Name>): ReactNode {
  return <OneLog key={JSON.stringify([props.method, props.input])} {...props} />;
}
