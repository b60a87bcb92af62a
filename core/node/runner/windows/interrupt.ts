/**
 * Sends Ctrl+Break to the console of the process whose id is the argument. The sender must join that console, and
 * is hit as well, so this is a program of its own.
 */
import { kernel32 } from '../../../host/windows/library.ts';

const CTRL_BREAK_EVENT = 1;
const everyProcess = 0;

kernel32('int FreeConsole()')();
if (kernel32('int AttachConsole(uint32_t pid)')(Number(process.argv[2])))
  kernel32('int GenerateConsoleCtrlEvent(uint32_t event, uint32_t group)')(CTRL_BREAK_EVENT, everyProcess);
