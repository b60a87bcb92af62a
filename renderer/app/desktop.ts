import type { DesktopBridge } from '../../core/contract/desktop-bridge.ts';

/** Undefined in a browser. */
export const desktop = (window as { drover?: DesktopBridge }).drover;

/** The page came from a head's TLS port, where users sign in, and not from loopback. */
export const isRemote: boolean = location.protocol === 'https:';

/** The window lets its page go nowhere, so there the app loads it again, and starts the head if need be. */
export function reload(): void {
  if (desktop) desktop.request('reopen');
  else location.reload();
}
