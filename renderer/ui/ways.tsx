import FormControlLabel from '@mui/material/FormControlLabel';
import Radio from '@mui/material/Radio';
import RadioGroup from '@mui/material/RadioGroup';
import type { ReactNode } from 'react';

interface WaysProps<Way extends string> {
  ways: Record<Way, string>;
  value: Way;
  onChange: (way: Way) => void;
}

export function Ways<Way extends string>({ ways, value, onChange }: WaysProps<Way>): ReactNode {
  return (
    <RadioGroup aria-label="How" value={value} onChange={(_event, way) => onChange(way as Way)}>
      {Object.entries<string>(ways).map(([name, text]) => (
        <FormControlLabel key={name} value={name} label={text} control={<Radio disableRipple sx={{ p: 0.5 }} />} />
      ))}
    </RadioGroup>
  );
}
