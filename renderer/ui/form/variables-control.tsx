import Add from '@mui/icons-material/Add';
import DeleteOutlined from '@mui/icons-material/DeleteOutlined';
import Box from '@mui/material/Box';
import Button from '@mui/material/Button';
import type { ReactNode } from 'react';
import type { Variables } from '../../../core/model/property.ts';
import { ToolButton } from '../controls.tsx';
import { Row } from '../layout.tsx';
import { useTyped, type ControlProps } from './control.ts';
import { Input } from './text-controls.tsx';

type Pair = [name: string, value: string];

function readPairs(typed: Pair[]): Variables {
  const pairs = typed.map(([name, value]): Pair => [name.trim(), value]).filter(([name, value]) => name || value);
  const names = pairs.map(([name]) => name);
  if (names.includes('')) throw new Error('Every value needs a name.');
  const twice = names.find((name, index) => names.indexOf(name) !== index);
  if (twice) throw new Error(`${twice} is given twice.`);
  return Object.fromEntries(pairs);
}

/** For the methods that merge variables into those they have: an empty value unsets one. */
export function withRemovals(before: Variables, after: Variables): Variables {
  return { ...Object.fromEntries(Object.keys(before).map((name) => [name, ''])), ...after };
}

export function VariablesControl(props: ControlProps): ReactNode {
  const [pairs, type] = useTyped(props, (variables: Variables): Pair[] => Object.entries(variables), readPairs);
  return (
    <Box sx={{ display: 'grid', gap: 0.75 }}>
      {pairs.map(([name, value], index) => (
        <Row key={index}>
          <Input
            of={props}
            name={`Name ${index + 1}`}
            placeholder="Name"
            autoFocus={name === ''}
            value={name}
            onChange={(text) => type(pairs.with(index, [text, value]))}
            sx={{ flex: 2 }}
          />
          <Input
            of={props}
            name={`Value ${index + 1}`}
            placeholder="Value"
            value={value}
            onChange={(text) => type(pairs.with(index, [name, text]))}
            sx={{ flex: 3 }}
          />
          <ToolButton
            label={`Remove ${name}`}
            icon={DeleteOutlined}
            disabled={props.disabled}
            onClick={() => type(pairs.toSpliced(index, 1))}
          />
        </Row>
      ))}
      <Button
        startIcon={<Add />}
        aria-label={`Add to ${props.property.label}`}
        disabled={props.disabled}
        onClick={() => type([...pairs, ['', '']])}
        sx={{ justifySelf: 'start' }}
      >
        Add
      </Button>
    </Box>
  );
}
