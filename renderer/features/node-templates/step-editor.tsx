import Add from '@mui/icons-material/Add';
import ArrowDownward from '@mui/icons-material/ArrowDownward';
import ArrowUpward from '@mui/icons-material/ArrowUpward';
import DeleteOutlined from '@mui/icons-material/DeleteOutlined';
import Button from '@mui/material/Button';
import { use, useState, type ReactNode } from 'react';
import { ToolButton } from '../../ui/controls.tsx';
import { Fields } from '../../ui/form/fields.tsx';
import { ItemList } from '../../ui/form/item-list.tsx';
import { InSubmission } from '../../ui/form/submission.tsx';
import { Fill, Section, Sheet, Spacer, Toolbar } from '../../ui/layout.tsx';
import { OfferMenu } from '../../ui/offer-menu.tsx';
import { Empty } from '../../ui/states.tsx';
import { gistOf, stepKinds, type StepDraft } from './steps.ts';

interface StepEditorProps {
  steps: StepDraft[];
  current: number;
  onChange: (steps: StepDraft[], current: number) => void;
  /** Says when these steps run, while there are none. */
  purpose: string;
}

function labelOf(step: StepDraft): string {
  return (step['description'] as string) || [stepKinds[step.type].label, gistOf(step)].filter(Boolean).join(': ');
}

export function StepEditor({ steps, current, onChange, purpose }: StepEditorProps): ReactNode {
  const { forget } = use(InSubmission);
  const [anchor, setAnchor] = useState<HTMLElement | null>(null);
  const step = steps[current];

  function show(index: number, list: StepDraft[] = steps): void {
    forget();
    onChange(list, Math.max(0, Math.min(index, list.length - 1)));
  }
  const move = (to: number): void => show(to, steps.with(current, steps[to]!).with(to, step!));
  const kinds = Object.entries(stepKinds).map(([type, { label }]) => ({
    id: type,
    label,
    enabled: true,
    choose: () => show(steps.length, [...steps, { type } as StepDraft]),
  }));

  return (
    <Fill sx={{ flexDirection: 'row' }}>
      <Fill sx={{ flex: '0 0 280px', borderRight: 1, borderColor: 'divider' }}>
        <Toolbar sx={{ gap: 0, px: 1 }}>
          <Button startIcon={<Add />} aria-haspopup="menu" onClick={(event) => setAnchor(event.currentTarget)}>
            Add Step
          </Button>
          {anchor && <OfferMenu offers={kinds} anchorEl={anchor} onClose={() => setAnchor(null)} />}
          <Spacer />
          <ToolButton label="Move Up" icon={ArrowUpward} disabled={current === 0} onClick={() => move(current - 1)} />
          <ToolButton
            label="Move Down"
            icon={ArrowDownward}
            disabled={current >= steps.length - 1}
            onClick={() => move(current + 1)}
          />
          <ToolButton
            label="Remove Step"
            icon={DeleteOutlined}
            disabled={!step}
            onClick={() => show(current, steps.toSpliced(current, 1))}
          />
        </Toolbar>
        <ItemList label="Steps" texts={steps.map(labelOf)} current={current} onPick={show} />
      </Fill>
      {step ? (
        <Sheet>
          <Section title={`Step ${current + 1}: ${stepKinds[step.type].label}`}>
            <Fields
              key={current}
              form={{
                declared: stepKinds[step.type].declared,
                draft: step,
                setDraft: (draft) => onChange(steps.with(current, draft as StepDraft), current),
              }}
            />
          </Section>
        </Sheet>
      ) : (
        <Empty title="No steps" text={purpose} />
      )}
    </Fill>
  );
}
