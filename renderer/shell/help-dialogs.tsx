import type { ReactNode } from 'react';
import { useConsole } from '../app/console-context.ts';
import { Dialog } from '../ui/dialog.tsx';
import { Facts } from '../ui/facts.tsx';
import { Section, Sheet } from '../ui/layout.tsx';

export function AboutDialog(): ReactNode {
  const { name, version, caller } = useConsole().summary;
  return (
    <Dialog title="About Drover">
      <Sheet>
        <Facts of={{ Version: version, Cluster: name, 'Signed in as': caller.name, Role: caller.role }} />
      </Sheet>
    </Dialog>
  );
}

export function ShortcutsDialog(): ReactNode {
  const shortcuts = useConsole().actions.flatMap((action) =>
    'shortcut' in action ? [[action.shortcut, action.label]] : [],
  );
  return (
    <Dialog title="Keyboard Shortcuts">
      <Sheet>
        <Facts of={Object.fromEntries(shortcuts) as Record<string, string>} />
        <Section title="In a list">
          <Facts
            of={{
              'Up, Down': 'Select the row above or below',
              'Shift+Up, Shift+Down': 'Select more rows',
              'Ctrl+A': 'Select the whole page',
              Enter: 'Open the row',
              'Shift+F10': 'Show its actions',
            }}
          />
        </Section>
      </Sheet>
    </Dialog>
  );
}
