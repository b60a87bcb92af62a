import CalendarMonthOutlined from '@mui/icons-material/CalendarMonthOutlined';
import ChevronLeft from '@mui/icons-material/ChevronLeft';
import ChevronRight from '@mui/icons-material/ChevronRight';
import Box from '@mui/material/Box';
import Button from '@mui/material/Button';
import ButtonBase from '@mui/material/ButtonBase';
import Popover from '@mui/material/Popover';
import { alpha, styled } from '@mui/material/styles';
import Typography from '@mui/material/Typography';
import { useState, type ReactNode } from 'react';
import { addDays, daysIn, monthOf, rangeAround, type DayRange } from '../../../core/model/days.ts';
import { useApi } from '../../api/queries.ts';
import { ToolButton } from '../../ui/controls.tsx';
import { Row } from '../../ui/layout.tsx';
import { Muted } from '../../ui/text.tsx';

const Day = styled(ButtonBase)(({ theme: { palette } }) => ({
  height: 30,
  borderRadius: 6,
  font: 'inherit',
  color: palette.text.secondary,
  '&:hover': { background: palette.action.hover },
  '&[aria-pressed=true]': { background: alpha(palette.primary.main, 0.16) },
  '&[aria-current]': { boxShadow: `inset 0 0 0 1px ${palette.primary.main}` },
  '&[data-has-data]': { fontWeight: 700, color: palette.text.primary },
}));

interface CalendarProps {
  /** It opens at the month in which this ends. */
  marked: DayRange;
  onPick: (day: string) => void;
}

function Calendar({ marked, onPick }: CalendarProps): ReactNode {
  const [month, setMonth] = useState(rangeAround('Month', marked.to));
  const first = rangeAround('Week', month.from).from;
  const shown = { from: first, to: addDays(first, 41) };
  const { data } = useApi('reports.days', shown);
  const turnTo = (day: string) => (): void => setMonth(rangeAround('Month', day));
  return (
    <Box sx={{ p: 1, width: 260 }}>
      <Row>
        <ToolButton label="Previous Month" icon={ChevronLeft} onClick={turnTo(addDays(month.from, -1))} />
        <Typography variant="h3" sx={{ flex: 1, textAlign: 'center' }}>
          {new Date(month.from).toLocaleDateString('en-US', { timeZone: 'UTC', month: 'long', year: 'numeric' })}
        </Typography>
        <ToolButton label="Next Month" icon={ChevronRight} onClick={turnTo(addDays(month.to, 1))} />
      </Row>
      <Box sx={{ display: 'grid', gridTemplateColumns: 'repeat(7, 1fr)', gap: '2px', mt: 0.5, textAlign: 'center' }}>
        {['Su', 'Mo', 'Tu', 'We', 'Th', 'Fr', 'Sa'].map((name) => (
          <Muted key={name} variant="caption">
            {name}
          </Muted>
        ))}
        {daysIn(shown).map((day) =>
          monthOf(day) === monthOf(month.from) ? (
            <Day
              key={day}
              aria-label={data?.days.includes(day) ? `${day}, has data` : day}
              aria-pressed={marked.from <= day && day <= marked.to}
              aria-current={day === data?.today ? 'date' : undefined}
              data-has-data={data?.days.includes(day) || undefined}
              onClick={() => onPick(day)}
            >
              {Number(day.slice(8))}
            </Day>
          ) : (
            <span key={day} style={{ height: 30 }} />
          ),
        )}
      </Box>
      <Muted variant="caption" sx={{ px: 0.5 }}>
        Days with data are bold.
      </Muted>
    </Box>
  );
}

export function CalendarButton({
  label,
  text,
  marked,
  onPick,
}: CalendarProps & { label: string; text: string }): ReactNode {
  const [anchor, setAnchor] = useState<HTMLElement | null>(null);
  return (
    <>
      <Button
        variant="outlined"
        color="inherit"
        aria-label={`${label}: ${text}`}
        startIcon={<CalendarMonthOutlined />}
        onClick={(event) => setAnchor(event.currentTarget)}
        sx={{ borderColor: 'divider', fontWeight: 400 }}
      >
        {text}
      </Button>
      <Popover
        open={anchor !== null}
        anchorEl={anchor}

        onClose={() => setAnchor(null)}
      >
        <Calendar
          marked={marked}
          onPick={(day) => {
            setAnchor(null);
            onPick(day);
          }}
        />
      </Popover>
    </>
  );
}
