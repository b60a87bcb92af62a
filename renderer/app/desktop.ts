import type { DesktopBridge } from '../../core/contract/desktop-bridge.ts';

/** Undefined in a browser. */
export const desktop = (window as { drover?: DesktopBridge }).drover;
