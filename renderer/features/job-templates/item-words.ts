import { formatValue } from '../../../core/formats/values.ts';
import type { TemplateItem } from '../../../core/model/job-template.ts';
import type { Kind } from '../../../core/model/property.ts';
import { listed } from '../../../core/model/wording.ts';

/** `at least 2, at most 8`; empty if the item limits nothing. */
export function limitsText(kind: Kind, { min, max, allowed, required }: TemplateItem): string {
  return [
    min !== undefined && `at least ${formatValue(kind, min)}`,
    max !== undefined && `at most ${formatValue(kind, max)}`,
    allowed && `only ${listed(allowed)}`,
    required && `must include ${listed(required)}`,
  ]
    .filter(Boolean)
    .join(', ');
}
