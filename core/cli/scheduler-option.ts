import type { Api } from '../contract/api.ts';
import { nameKey } from '../model/node.ts';
import type { Context } from './context.ts';
import { mistake } from './mistakes.ts';

const loopbackNames = new Set(['localhost', '127.0.0.1', '::1', '.']);

async function isOwnName(name: string, context: Context): Promise<boolean> {
  const { hostName } = await context.services();
  if ([hostName, hostName.split('.')[0] ?? ''].map(nameKey).includes(name)) return true;
  if (nameKey((await context.api('cluster.summary', {})).name) === name) return true;
  const heads = await context.api('nodes.list', { group: 'HeadNodes' });
  return heads.rows.some((node) => nameKey(node.name) === name);
}

/** The context whose API is that of the head that `/scheduler` or CCP_SCHEDULER names. */
export async function contextFor(option: string | undefined, context: Context): Promise<Context> {
  const scheduler = option || context.environment['CCP_SCHEDULER'];
  if (!scheduler || loopbackNames.has(nameKey(scheduler))) return context;
  // Checked at the first call, so that commands which need no head work without one.
  let isOwn = false;
  const api: Api = async (name, input, signal) => {
    isOwn ||= await isOwnName(nameKey(scheduler), context);
    if (isOwn) return context.api(name, input, signal);
    const source = option ? '/scheduler' : 'CCP_SCHEDULER';
    throw mistake(`${source} names ${scheduler}, which is not this cluster. Run the command there, or use localhost.`);
  };
  return { ...context, api };
}
