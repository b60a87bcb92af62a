import Search from '@mui/icons-material/Search';
import Checkbox from '@mui/material/Checkbox';
import FormControlLabel from '@mui/material/FormControlLabel';
import IconButton from '@mui/material/IconButton';
import MenuItem from '@mui/material/MenuItem';
import OutlinedInput from '@mui/material/OutlinedInput';
import Select from '@mui/material/Select';
import type { SxProps } from '@mui/material/styles';
import Tooltip from '@mui/material/Tooltip';
import type { MouseEvent, ReactNode } from 'react';
import type { Icon } from '../app/actions.ts';

interface ToolButtonProps {
  label: string;
  icon: Icon;
  disabled?: boolean;
  busy?: boolean;
  onClick: (event: MouseEvent<HTMLElement>) => void;
}

export function ToolButton({ label, icon: Glyph, disabled, busy, onClick }: ToolButtonProps): ReactNode {
  const button = (
    <IconButton aria-label={label} disabled={disabled} loading={busy} onClick={onClick}>
      <Glyph />
    </IconButton>
  );
  return disabled || busy ? button : <Tooltip title={label}>{button}</Tooltip>;
}

interface ControlProps<Value> {
  label: string;
  value: Value;
  disabled?: boolean;
  onChange: (value: Value) => void;
}

export function SearchField({ label, value, onChange }: ControlProps<string>): ReactNode {
  return (
    <OutlinedInput
      size="small"
      type="search"
      placeholder={label}
      inputProps={{ 'aria-label': label, maxLength: 1024 }}
      value={value}
      onChange={(event) => onChange(event.target.value)}
      startAdornment={<Search sx={{ color: 'text.secondary', mr: 0.5 }} />}
      sx={{ flex: '1 1 120px', maxWidth: 220, pl: 1, '& input': { px: 0 } }}
    />
  );
}

interface ChoiceProps<Value> extends ControlProps<Value> {
  options: readonly Value[];
  textOf?: (value: Value) => string;
  error?: boolean;
  sx?: SxProps;
}

export function Choice<Value extends string | number>(props: ChoiceProps<Value>): ReactNode {
  const { label, options, textOf = String, onChange, ...rest } = props;
  return (
    <Select
      {...rest}
      size="small"
      displayEmpty
      inputProps={{ 'aria-label': label }}
      onChange={(event) => onChange(event.target.value as Value)}
    >
      {options.map((option) => (
        <MenuItem key={option} value={option}>
          {textOf(option)}
        </MenuItem>
      ))}
    </Select>
  );
}

export function Check({
  label,
  value,
  mixed,
  disabled,
  onChange,
}: ControlProps<boolean> & { mixed?: boolean }): ReactNode {
  return (
    <FormControlLabel
      label={label}
      disabled={disabled}
      control={<Checkbox checked={value} indeterminate={mixed} onChange={(event) => onChange(event.target.checked)} />}
      sx={{ mr: 0.5 }}
    />
  );
}
