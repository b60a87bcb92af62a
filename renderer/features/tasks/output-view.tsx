import Alert from '@mui/material/Alert';
import { styled } from '@mui/material/styles';
import Typography from '@mui/material/Typography';
import { useForkRef } from '@mui/material/utils';
import { useMemo, useState, type ReactNode } from 'react';
import { messageOf } from '../../../core/model/refusal.ts';
import { taskIdText } from '../../../core/model/task-state.ts';
import { counted } from '../../../core/model/wording.ts';
import { Check, SearchField } from '../../ui/controls.tsx';
import { ExportButton } from '../../ui/export-button.tsx';
import { bytesText } from '../../ui/format.ts';
import { useSettled, useSize } from '../../ui/hooks.ts';
import { Fill, Spacer, Toolbar } from '../../ui/layout.tsx';
import { useFollow } from '../../ui/log/follow.ts';
import { Empty, Loading } from '../../ui/states.tsx';
import { monospace } from '../../ui/theme.ts';
import { mostShownBytes, useOutput, wholeOutput, type OutputSource } from './use-output.ts';

const lineHeight = 18;
/** Browsers lay out nothing much taller. Past it, a pixel of scrolling stands for more than one. */
const tallest = 8_000_000;
/** Up to this many are all in the page, so that they can be selected and copied together. */
const drawnLines = 1000;
const longestShownLine = 10_000;

const Screen = styled('div')(({ theme: { palette } }) => ({
  flex: 1,
  minHeight: 0,
  overflow: 'auto',
  overflowAnchor: 'none',
  background: palette.background.default,
  font: `12px/${lineHeight}px ${monospace}`,
  whiteSpace: 'pre',
  '[data-line]': { height: lineHeight },
  '[data-line]::before': {
    content: 'attr(data-line)',
    display: 'inline-block',
    width: '8ch',
    marginRight: '2ch',
    textAlign: 'right',
    color: palette.text.secondary,
  },
}));

function LineText({ text, sought }: { text: string; sought: string }): ReactNode {
  const shown =
    text.length > longestShownLine
      ? `${text.slice(0, longestShownLine)}… (save the output for the rest of this line)`
      : text;
  const start = sought ? shown.toLowerCase().indexOf(sought.toLowerCase()) : -1;
  if (start < 0) return shown;
  return (
    <>
      {shown.slice(0, start)}
      <mark>{shown.slice(start, start + sought.length)}</mark>
      {shown.slice(start + sought.length)}
    </>
  );
}

/** The lines to put in the page, and where, for a scroll position. */
function windowOf(count: number, scrollTop: number, height: number): { first: number; length: number; top: number } {
  if (count <= drawnLines) return { first: 0, length: count, top: 0 };
  const travel = Math.min(tallest, count * lineHeight) - height;
  const scrolled = Math.min(scrollTop, travel);
  const position = (scrolled / travel) * (count - height / lineHeight);
  const first = Math.max(0, Math.floor(position) - 30);
  const length = Math.min(count - first, Math.ceil(height / lineHeight) + 60);
  return { first, length, top: scrolled - (position - first) * lineHeight };
}

interface OutputViewProps {
  source: OutputSource;
  /** What to say if the task ends without any. */
  silence: string;
  controls: ReactNode;
}

export function OutputView({ source, silence, controls }: OutputViewProps): ReactNode {
  const output = useOutput(source);
  const { lines, range, error } = output;
  const [search, setSearch] = useState('');
  const sought = useSettled(search);
  const matches = useMemo(() => (sought ? output.lines.matching(sought) : null), [output, sought]);
  const count = matches?.length ?? lines.count;

  const [following, setFollowing] = useState(true);
  const { ref: scroller, onScroll } = useFollow(following, () => setFollowing(false));
  const [scrollTop, setScrollTop] = useState(0);
  const [measure, { height }] = useSize();
  const ref = useForkRef(scroller, measure);
  const { first, length, top } = windowOf(count, following ? Infinity : scrollTop, height);

  function nothing(): ReactNode {
    if (error) return <Empty text={messageOf(error)} />;
    if (!range) return <Loading />;
    return <Empty text={sought ? 'No lines match.' : range.complete ? silence : 'No output yet.'} />;
  }

  return (
    <Fill>
      <Toolbar>
        <SearchField label="Search the output" value={search} onChange={setSearch} />
        {controls}
        <Spacer />
        <Typography variant="caption" sx={{ mr: 1, color: 'text.secondary' }}>
          {range && (matches ? counted(count, 'matching line') : `${counted(count, 'line')}, ${bytesText(range.size)}`)}
        </Typography>
        <Check label="Follow" value={following} onChange={setFollowing} />
        <ExportButton
          label="Save Output"
          fileName={`Task ${taskIdText(source)}.txt`}
          parts={() => wholeOutput(source)}
        />
      </Toolbar>
      {range?.cut && (
        <Alert severity="warning" square>
          The task wrote more than the cluster keeps, or its node's disk was full. The output limit is in Scheduler
          Policy.
        </Alert>
      )}
      {range && range.size > mostShownBytes && (
        <Alert severity="info" square>
          The start of so long an output may not be shown. Save Output gives all of it.
        </Alert>
      )}
      {count === 0 ? (
        nothing()
      ) : (
        <Screen
          ref={ref}
          role="log"
          aria-live="off"
          aria-label="Output"
          tabIndex={0}
          onScroll={(event) => {
            onScroll(event);
            setScrollTop(event.currentTarget.scrollTop);
          }}
        >
          <div style={{ height: Math.min(tallest, count * lineHeight), overflowY: 'clip' }}>
            <div style={{ position: 'relative', top }}>
              {Array.from({ length }, (_unused, row) => matches?.[first + row] ?? first + row).map((index) => (
                <div key={index} data-line={index + 1}>
                  <LineText text={lines.at(index)} sought={sought} />
                </div>
              ))}
            </div>
          </div>
        </Screen>
      )}
    </Fill>
  );
}
