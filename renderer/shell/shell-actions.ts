import ArrowBack from '@mui/icons-material/ArrowBack';
import ArrowForward from '@mui/icons-material/ArrowForward';
import InfoOutlined from '@mui/icons-material/InfoOutlined';
import KeyboardOutlined from '@mui/icons-material/KeyboardOutlined';
import Refresh from '@mui/icons-material/Refresh';
import Search from '@mui/icons-material/Search';
import ViewColumnOutlined from '@mui/icons-material/ViewColumnOutlined';
import type { Appearance } from '../../core/contract/desktop-bridge.ts';
import { refresh } from '../api/queries.ts';
import type { Command } from '../app/actions.ts';
import { useColumnChoosers } from '../app/column-choosers.ts';
import { openDialog } from '../app/dialogs.ts';
import type { View } from '../app/feature.ts';
import { useNavigation } from '../app/navigation.ts';
import {
  appearance,
  preferenceOf,
  setPreference,
  showActionsPane,
  showDetailPane,
  type Preference,
} from '../app/preferences.ts';
import { areasWith, goToArea } from './current-view.ts';
import { AboutDialog, ShortcutsDialog } from './help-dialogs.tsx';
import { SearchDialog } from './search-dialog.tsx';

function paneSwitch(label: string, shown: Preference<boolean>): Command {
  return {
    id: `view.${shown.key}`,
    label,
    menu: 'View',
    section: 'panes',
    checked: () => preferenceOf(shown),
    run: () => setPreference(shown, !preferenceOf(shown)),
  };
}

function themeChoice(label: string, value: Appearance): Command {
  return {
    id: `view.theme.${value}`,
    label,
    menu: 'View',
    section: 'theme',
    checked: () => preferenceOf(appearance) === value,
    run: () => setPreference(appearance, value),
  };
}

/** The actions that belong to no feature. */
export function shellActions(views: View[]): Command[] {
  return [
    paneSwitch('Actions Pane', showActionsPane),
    paneSwitch('Detail Pane', showDetailPane),
    themeChoice('System Theme', 'system'),
    themeChoice('Light Theme', 'light'),
    themeChoice('Dark Theme', 'dark'),
    {
      id: 'view.columns',
      label: 'Column Chooser…',
      icon: ViewColumnOutlined,
      menu: 'View',
      enabled: () => useColumnChoosers.getState().length > 0,
      run: () => useColumnChoosers.getState()[0]?.(),
    },
    { id: 'view.refresh', label: 'Refresh', icon: Refresh, menu: 'View', shortcut: 'F5', run: () => refresh() },
    {
      id: 'go.back',
      label: 'Back',
      icon: ArrowBack,
      menu: 'Go',
      shortcut: 'Alt+Left',
      enabled: () => useNavigation.getState().step > 0,
      run: () => history.back(),
    },
    {
      id: 'go.forward',
      label: 'Forward',
      icon: ArrowForward,
      menu: 'Go',
      shortcut: 'Alt+Right',
      enabled: () => useNavigation.getState().step < useNavigation.getState().lastStep,
      run: () => history.forward(),
    },
    {
      id: 'go.search',
      label: 'Search…',
      icon: Search,
      menu: 'Go',
      shortcut: 'Ctrl+K',
      run: () => openDialog(SearchDialog, {}),
    },
    ...areasWith(views).map(({ name, icon }, index): Command => ({
      id: `go.${name}`,
      label: name,
      icon,
      menu: 'Go',
      section: 'areas',
      shortcut: `Ctrl+${index + 1}`,
      run: () => goToArea(views, name),
    })),
    {
      id: 'help.shortcuts',
      label: 'Keyboard Shortcuts',
      icon: KeyboardOutlined,
      menu: 'Help',
      shortcut: 'F1',
      run: () => openDialog(ShortcutsDialog, {}),
    },
    {
      id: 'help.about',
      label: 'About Drover',
      icon: InfoOutlined,
      menu: 'Help',
      run: () => openDialog(AboutDialog, {}),
    },
  ];
}
