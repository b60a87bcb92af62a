import { useState } from 'react';
import { defaultsOf, type Properties, type ValuesOf } from '../../../core/model/property.ts';
import { Refusal } from '../../../core/model/refusal.ts';

/** Stands in for a value while what was typed makes none. */
export class Unreadable<Typed = unknown> {
  readonly typed: Typed;
  readonly message: string;

  constructor(typed: Typed, message: string) {
    this.typed = typed;
    this.message = message;
  }
}

/** Only the properties that were set, so that the head's defaults hold for the rest. */
export type Draft<Declared extends Properties> = {
  [Name in keyof Declared]?: ValuesOf<Declared>[Name] | Unreadable;
};

export interface Form<Declared extends Properties> {
  declared: Declared;
  draft: Draft<Declared>;
  /** What shows where the draft has nothing. Unset, the declared defaults. */
  base?: Partial<ValuesOf<Declared>> | undefined;
  setDraft: (draft: Draft<Declared>) => void;
}

export function useForm<Declared extends Properties>(
  declared: Declared,
  { base, initial = {} }: { base?: Partial<ValuesOf<Declared>>; initial?: Draft<Declared> } = {},
): Form<Declared> {
  const [draft, setDraft] = useState(initial);
  return { declared, base, draft, setDraft };
}

export function valueIn<Declared extends Properties, Name extends keyof Declared>(
  { declared, base, draft }: Omit<Form<Declared>, 'setDraft'>,
  name: Name,
): ValuesOf<Declared>[Name] | Unreadable {
  // Null is a value: it unsets.
  const values: Draft<Declared> = { [name]: declared[name]!.default, ...base, ...draft };
  return values[name];
}

/** Every value, changed or not. Refuses with the label of the first `required` one that is empty. */
export function valuesOf<Declared extends Properties>(
  form: Omit<Form<Declared>, 'setDraft'>,
  required: readonly (keyof Declared & string)[] = [],
): ValuesOf<Declared> {
  const values = { ...defaultsOf(form.declared), ...form.base, ...settingsOf(form) };
  const empty = required.find(
    (name) => ((values[name] as { toString(): string } | null) ?? '').toString().trim() === '',
  );
  if (empty) throw new Refusal('invalid', `${form.declared[empty]!.label} cannot be empty.`, empty);
  return values;
}

/** What to send to the head. Refuses, as the head would, if a field cannot be read. */
export function settingsOf<Declared extends Properties>({
  draft,
}: Pick<Form<Declared>, 'draft'>): Partial<ValuesOf<Declared>> {
  for (const [name, value] of Object.entries(draft)) {
    if (value instanceof Unreadable) throw new Refusal('invalid', value.message, name);
  }
  return draft as Partial<ValuesOf<Declared>>;
}
