import OutlinedInput, { type OutlinedInputProps } from '@mui/material/OutlinedInput';
import type { KeyboardEvent, ReactNode } from 'react';
import { formatValue, parseValue } from '../../../core/formats/values.ts';
import { priorityNames } from '../../../core/model/job-properties.ts';
import { unitTypes, type Size, type UnitType } from '../../../core/model/property.ts';
import { Choice } from '../controls.tsx';
import { Row } from '../layout.tsx';
import { Muted } from '../text.tsx';
import { monospace } from '../theme.ts';
import { useTyped, type ControlProps } from './control.ts';
import { Unreadable } from './form.ts';
import { placeholderOf, valueInWords } from './value-hints.ts';

interface InputProps extends Omit<OutlinedInputProps, 'onChange'> {
  of: ControlProps;
  /** Unset, the property's label. */
  name?: string;
  list?: string;
  onChange: (text: string) => void;
}

/** Enter starts a new line in a field of several lines, so Ctrl+Enter sends its form. */
function submitOnControlEnter(event: KeyboardEvent<HTMLInputElement | HTMLTextAreaElement>): void {
  if (event.key !== 'Enter' || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}

export function Input({ of, name = of.property.label, list, onChange, ...rest }: InputProps): ReactNode {
  // A field of one line would also drop the line breaks of a value that came from a file.
  const multiline = 'multiline' in of.property.kind || (rest.type !== 'password' && String(rest.value).includes('\n'));
  return (
    <OutlinedInput
      size="small"
      fullWidth
      autoComplete="off"
      disabled={of.disabled}
      error={of.invalid}
      inputProps={{ 'aria-label': name, 'aria-describedby': of.describedBy, spellCheck: false, list }}
      onChange={(event) => onChange(event.target.value)}
      {...(multiline && { multiline, maxRows: 12, onKeyDown: submitOnControlEnter, style: { padding: '0 9px 0 0' } })}
      {...rest}
    />
  );
}

/** Any value, written as on the command line. */
export function SyntaxControl(props: ControlProps): ReactNode {
  const { kind, default: initial } = props.property;
  const [text, type] = useTyped(
    props,
    (value) => formatValue(kind, value),
    (typed) => parseValue(kind, typed),
  );
  const suggestions = kind.type === 'priority' ? `${props.describedBy}-suggestions` : undefined;
  const words = props.value instanceof Unreadable ? '' : valueInWords(kind, props.value);
  const isCode = kind.type === 'text' && kind.maxLength > 1000;
  return (
    <>
      <Input
        of={props}
        value={text}
        onChange={type}
        list={suggestions}
        placeholder={
          kind.type === 'text' || kind.type === 'integer'
            ? String((initial as string | number | null) ?? '')
            : placeholderOf(kind)
        }
        endAdornment={
          words && (
            <Muted variant="caption" sx={{ flexShrink: 0 }}>
              {words}
            </Muted>
          )
        }
        sx={{
          maxWidth: kind.type === 'integer' ? 140 : undefined,
          ...(isCode && { fontFamily: monospace, fontSize: 12, minHeight: 30 }),
        }}
      />
      {suggestions && (
        <datalist id={suggestions}>
          {priorityNames.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </datalist>
      )}
    </>
  );
}

export function SecretControl(props: ControlProps): ReactNode {
  return <Input of={props} type="password" value={props.value} onChange={props.onChange} />;
}

export function readInteger(text: string): number | null {
  return parseValue({ type: 'integer', min: -Infinity, max: Infinity }, text) as number | null;
}

const unitNames: Record<UnitType | '', string> = {
  '': 'Not set',
  Core: 'Cores',
  Socket: 'Sockets',
  Node: 'Nodes',
  Gpu: 'GPUs',
};
export const narrow = { width: 84 };

export function SizeControl(props: ControlProps): ReactNode {
  const [typed, type] = useTyped(
    props,
    (size: Size | null) =>
      size
        ? { unit: size.unit, min: String(size.min ?? '*'), max: String(size.max ?? '*') }
        : { unit: '' as const, min: '1', max: '1' },
    ({ unit, min, max }) =>
      unit === ''
        ? null
        : { unit, min: readInteger(min.replace(/^\*$/, '')), max: readInteger(max.replace(/^\*$/, '')) },
  );
  const units = props.property.default === null ? (['', ...unitTypes] as const) : unitTypes;
  // An exact size stays exact, so that one number is enough to change it.
  const isExact = typed.min === typed.max && typed.min !== '*';
  const typeMinimum = (min: string): void => type({ ...typed, min, max: isExact ? min : typed.max });
  return (
    <Row>
      <Choice
        label="Unit"
        options={units}
        textOf={(unit) => unitNames[unit]}
        value={typed.unit}
        disabled={props.disabled}
        onChange={(unit) => type({ ...typed, unit })}
        sx={{ width: 110 }}
      />
      {typed.unit !== '' && (
        <>
          from <Input of={props} name="Minimum" value={typed.min} onChange={typeMinimum} sx={narrow} />
          to{' '}
          <Input of={props} name="Maximum" value={typed.max} onChange={(max) => type({ ...typed, max })} sx={narrow} />
        </>
      )}
    </Row>
  );
}
