import { useState } from 'react';
import type { Property } from '../../../core/model/property.ts';
import { messageOf } from '../../../core/model/refusal.ts';
import { Unreadable } from './form.ts';

export interface ControlProps {
  property: Property;
  value: unknown;
  onChange: (value: unknown) => void;
  disabled: boolean;
  invalid: boolean;
  /** The id of its help or error text. */
  describedBy: string;
}

/**
 * Keeps what the user typed, such as `1:` on the way to `1:30`, and reports each change as a value,
 * or as Unreadable if `read` throws. A value that changes from outside replaces what was typed.
 */
export function useTyped<Typed>(
  { value, onChange }: ControlProps,
  write: (value: never) => Typed,
  read: (typed: Typed) => unknown,
): [Typed, (typed: Typed) => void] {
  const [last, setLast] = useState<{ typed: Typed; value: unknown } | null>(null);

  function type(typed: Typed): void {
    let next: unknown;
    try {
      next = read(typed);
    } catch (error) {
      next = new Unreadable(typed, messageOf(error));
    }
    setLast({ typed, value: next });
    onChange(next);
  }

  if (value instanceof Unreadable) return [value.typed as Typed, type];
  return [last && last.value === value ? last.typed : write(value as never), type];
}
