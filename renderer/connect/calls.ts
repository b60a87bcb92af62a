import type { ConnectBridge, ConnectCalls } from '../../core/contract/connect-bridge.ts';
import { resultOf } from '../../core/contract/transport.ts';

export async function ask<Name extends keyof ConnectCalls>(
  name: Name,
  ...[input]: Parameters<ConnectCalls[Name]>
): Promise<Awaited<ReturnType<ConnectCalls[Name]>>> {
  const bridge = (window as { droverConnect?: ConnectBridge }).droverConnect!;
  return resultOf(await bridge(name, input)) as Awaited<ReturnType<ConnectCalls[Name]>>;
}
