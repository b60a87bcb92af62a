import { hashKey } from '@tanstack/react-query';
import { use, useState } from 'react';
import { defaultsOf, type Properties, type ValuesOf } from '../../../core/model/property.ts';
import { Refusal } from '../../../core/model/refusal.ts';
import { InDialog } from '../../app/dialogs.ts';
import { useUnsaved } from '../../app/unsaved.ts';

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
  /** What is being edited. A field that is put back to it is no change. */
  base?: Partial<ValuesOf<Declared>> | undefined;
  /** What shows where the draft and the base have nothing. Unset, the declared defaults. */
  defaults?: Partial<ValuesOf<Declared>> | undefined;
  setDraft: (draft: Draft<Declared>) => void;
}

/** What a save sends, so that it overwrites nothing that someone else changed meanwhile. */
export interface Edit<Declared extends Properties> {
  changes: Partial<ValuesOf<Declared>>;
  /** What the changed fields held when the user began to edit them. */
  ifUnchanged: Record<string, unknown>;
}

export function isSame(one: unknown, other: unknown): boolean {
  return one === other || hashKey([one]) === hashKey([other]);
}

function only<Values extends object>(values: Values, names: object): Partial<Values> {
  return Object.fromEntries(Object.entries(values).filter(([name]) => name in names)) as Partial<Values>;
}

/** Like `useState`, for what a form edits beside its fields. Leaving asks first while it differs from `initial`. */
export function useEdited<Value>(initial: Value): [Value, (value: Value) => void] {
  const [first] = useState(initial);
  const [value, setValue] = useState(first);
  useUnsaved(!isSame(value, first));
  return [value, setValue];
}

/** In a dialog, leaving asks first while a field is edited. `base` may follow the head. */
export function useForm<Declared extends Properties>(
  declared: Declared,
  { base, initial = {} }: { base?: Partial<ValuesOf<Declared>>; initial?: Draft<Declared> } = {},
): Form<Declared> {
  // A field in the draft keeps the base that the user saw.
  const [{ draft, seen }, setState] = useState({ draft: initial, seen: {} });
  const form: Form<Declared> = {
    declared,
    draft,
    base: base && { ...base, ...seen },
    setDraft: (next) => setState({ draft: next, seen: only({ ...base, ...seen }, next) }),
  };
  useUnsaved(use(InDialog) !== null && isEdited(form, initial));
  return form;
}

export function isEdited<Declared extends Properties>(
  form: Omit<Form<Declared>, 'setDraft'>,
  initial: Draft<Declared> = {},
): boolean {
  const atFirst = { ...form, draft: initial };
  return Object.entries(form.draft).some(([name, value]) => !isSame(value, valueIn(atFirst, name)));
}

export function valueIn<Declared extends Properties, Name extends keyof Declared>(
  { declared, defaults, base, draft }: Omit<Form<Declared>, 'setDraft'>,
  name: Name,
): ValuesOf<Declared>[Name] | Unreadable {
  // Null is a value: it unsets.
  const values: Draft<Declared> = { [name]: declared[name]!.default, ...defaults, ...base, ...draft };
  return values[name];
}

/** Every value, changed or not. Refuses with the label of the first `required` one that is empty. */
export function valuesOf<Declared extends Properties>(
  form: Omit<Form<Declared>, 'setDraft'>,
  required: readonly (keyof Declared & string)[] = [],
): ValuesOf<Declared> {
  const values = { ...defaultsOf(form.declared), ...form.defaults, ...form.base, ...settingsOf(form) };
  const empty = required.find(
    (name) => ((values[name] as { toString(): string } | null) ?? '').toString().trim() === '',
  );
  if (empty) throw new Refusal('invalid', `${form.declared[empty]!.label} cannot be empty.`, empty);
  return values;
}

/** The fields that differ from the base. Refuses, as the head would, if one cannot be read. */
export function settingsOf<Declared extends Properties>({
  draft,
  base = {},
}: Pick<Form<Declared>, 'draft' | 'base'>): Partial<ValuesOf<Declared>> {
  const changes = Object.entries(draft).filter(([name, value]) => !(name in base && isSame(value, base[name])));
  for (const [name, value] of changes) {
    if (value instanceof Unreadable) throw new Refusal('invalid', value.message, name);
  }
  return Object.fromEntries(changes) as Partial<ValuesOf<Declared>>;
}

export function editOf<Declared extends Properties>(form: Pick<Form<Declared>, 'draft' | 'base'>): Edit<Declared> {
  const changes = settingsOf(form);
  return { changes, ifUnchanged: only(form.base ?? {}, changes) };
}
