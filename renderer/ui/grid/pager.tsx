import ChevronLeft from '@mui/icons-material/ChevronLeft';
import ChevronRight from '@mui/icons-material/ChevronRight';
import FirstPage from '@mui/icons-material/FirstPage';
import LastPage from '@mui/icons-material/LastPage';
import type { ReactNode } from 'react';
import { counted } from '../../../core/model/wording.ts';
import { ToolButton } from '../controls.tsx';
import { numberText } from '../format.ts';
import { Row } from '../layout.tsx';
import { Muted } from '../text.tsx';

/** The most that the data grid shows at once. */
export const pageSize = 100;

export function lastPageOf(total: number): number {
  return Math.max(0, Math.ceil(total / pageSize) - 1);
}

export function onPage<Item>(items: Item[], page: number): Item[] {
  return items.slice(page * pageSize, (page + 1) * pageSize);
}

interface PagerProps {
  noun: string;
  total: number;
  page: number;
  onChange: (page: number) => void;
}

export function Pager({ noun, total, page, onChange }: PagerProps): ReactNode {
  const last = lastPageOf(total);
  const range = `${numberText(page * pageSize + 1)}–${numberText(Math.min(total, (page + 1) * pageSize))}`;
  return (
    <Row sx={{ gap: 0 }}>
      <Muted variant="caption" noWrap sx={{ mr: 0.5 }}>
        {last === 0 ? counted(total, noun) : `${range} of ${numberText(total)}`}
      </Muted>
      {last > 1 && <ToolButton label="First Page" icon={FirstPage} disabled={page === 0} onClick={() => onChange(0)} />}
      {last > 0 && (
        <ToolButton label="Previous Page" icon={ChevronLeft} disabled={page === 0} onClick={() => onChange(page - 1)} />
      )}
      {last > 0 && (
        <ToolButton label="Next Page" icon={ChevronRight} disabled={page === last} onClick={() => onChange(page + 1)} />
      )}
      {last > 1 && (
        <ToolButton label="Last Page" icon={LastPage} disabled={page === last} onClick={() => onChange(last)} />
      )}
    </Row>
  );
}
