import { use, type ComponentProps, type ReactNode } from 'react';
import { Tabs } from '../tabs.tsx';
import { InSubmission } from './submission.tsx';

/** Tabs may have fields of the same name, so a refusal does not follow the user to another. */
export function FormTabs({ onOpen, ...rest }: ComponentProps<typeof Tabs>): ReactNode {
  const { forget } = use(InSubmission);
  return (
    <Tabs
      {...rest}
      onOpen={(name) => {
        forget();
        onOpen?.(name);
      }}
    />
  );
}
