/**
 * The command line. This file finds a command and runs it: parsing/ reads its arguments, commands/ has the commands,
 * output/ formats what they print, and local/ connects them to the caller's process and machine.
 */
import { messageOf, Refusal } from '../model/refusal.ts';
import { loaded, type Call, type Command, type CommandGroup } from './command.ts';
import { OutputClosed, type Context } from './context.ts';
import { printable, printLines } from './output/print.ts';
import { optionWord, parseArguments } from './parsing/arguments.ts';
import { UnknownName, usageError } from './parsing/errors.ts';
import { contextFor } from './parsing/scheduler-option.ts';
import { drover, typedName } from './registry.ts';

/** Filled in as the arguments are read, so that an error can name the command that it belongs to. */
interface Route {
  path: string[];
  target: Command | CommandGroup;
  rest: string[];
}

async function resolveRoute(route: Route): Promise<void> {
  while ('commands' in route.target) {
    const { commands, aliases = {}, refuses = {} } = route.target;
    const place = route.rest.findIndex((word) => !optionWord(word) || Object.hasOwn(aliases, word));
    const typed = route.rest[place]?.toLowerCase();
    if (typed === undefined) return;
    route.rest.splice(place, 1);
    if (typed === 'help') {
      route.rest.push('/?');
      continue;
    }
    if (Object.hasOwn(refuses, typed)) throw usageError(`"${typed}" is not supported. ${refuses[typed]}`);
    const name = Object.hasOwn(aliases, typed) ? (aliases[typed] ?? typed) : typed;
    const member = Object.hasOwn(commands, name) ? commands[name] : undefined;
    if (!member) throw new UnknownName(`There is no command "${typed}".`, typed, Object.keys(commands));
    route.path.push(name);
    route.target = await loaded(member);
  }
}

async function showHelp({ path, target }: Route, context: Context): Promise<void> {
  const { helpLines } = await import('./output/help.ts');
  await printLines(context, await helpLines(path, target, context.columns() ?? 100));
}

/** The head reports which property is invalid, but the user knows it by the option that they typed. */
function withOptionName(error: unknown, command: Command, given: object): unknown {
  if (!(error instanceof Refusal) || error.field === undefined) return error;
  const name = Object.keys(given).find((typed) => command.options?.[typed]?.field === error.field);
  return name === undefined ? error : new Refusal(error.code, `/${name}: ${error.message}`);
}

async function execute(route: Route, context: Context): Promise<number | void> {
  // The head declines even an unknown command, since the caller's own program may be newer and know it.
  await resolveRoute(route).finally(() => 'brief' in route.target || context.declineUnlessBrief?.());
  const { target, rest } = route;
  if ('commands' in target) {
    if (rest.length === 0 || rest.some((word) => /^(\/|--?)(\?|h|help)$/i.test(word))) return showHelp(route, context);
    throw usageError(`A command is missing. Use one of ${Object.keys(target.commands).join(', ')}.`);
  }
  const { options: typed, operands, words } = parseArguments(target, rest);
  const { help, json: asJson, scheduler, ...options } = typed;
  if (help) return showHelp(route, context);
  const json = asJson === true;
  const show: Call['show'] = (data, lines) => printLines(context, json ? [JSON.stringify(data)] : lines());
  try {
    const cluster = contextFor(scheduler as string | undefined, context);
    return await target.run({ options, operands, words, json, show }, cluster);
  } catch (error) {
    throw withOptionName(error, target, options);
  }
}

async function errorText(error: unknown, name: string): Promise<string> {
  if (!(error instanceof UnknownName)) return messageOf(error);
  const nearest = await error.nearest();
  return `${error.message} ${nearest ? `Did you mean ${nearest}?` : `See "${name} --help".`}`;
}

/** Runs the command that follows `drover` in `argv`, and resolves to its exit code. */
export async function run(argv: readonly string[], context: Context): Promise<number> {
  const route: Route = { path: [], target: drover, rest: [...argv] };
  try {
    return (await execute(route, context)) ?? 0;
  } catch (error) {
    if (error instanceof OutputClosed) return 0;
    const name = typedName(route.path);
    context.writeError(`${name}: ${printable(await errorText(error, name)).replaceAll(/(?<!\s)\s*\n\s*/g, ' ')}\n`);
    return 1;
  }
}
