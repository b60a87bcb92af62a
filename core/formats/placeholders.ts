/** `{}`, `{path}`, `{name}` and `{stem}`, which stand for a file in a task that is made for each of many. */
import { quoteWord } from './shell-words.ts';

export interface FileFacts {
  path: string;
  name: string;
  stem: string;
}

/** `${name}` is the shell's. */
const placeholder = String.raw`(?<!\$)\{(?:path|name|stem)?\}`;
const placeholders = new RegExp(placeholder, 'g');
/** The placeholders of a bash command line, and whatever changes how they must be quoted. */
const tokens = new RegExp(String.raw`${placeholder}|\$[('$]|[\\'"()]`, 'g');
const quotedPlaceholder = String.raw`\s+(?:'[^']*|"(?:[^"\\]|\\.)*)?`;
const secondShell = new RegExp(
  String.raw`(?:sh\s+-\w*c(?:${quotedPlaceholder})|(?:\beval\s|${'`'}|(?<!<)<<(?!<)).*)${placeholder}`,
  's',
);

type Quoting = '(' | "'" | '"' | "$'";

const escapes: Record<Quoting, (text: string) => string> = {
  '(': quoteWord,
  "'": (text) => text.replaceAll("'", String.raw`'\''`),
  '"': (text) => text.replaceAll(/["$`\\]/g, String.raw`\$&`),
  "$'": (text) => text.replaceAll(/['\\]/g, String.raw`\$&`),
};

function factFor(token: string, file: FileFacts): string {
  return file[(token.slice(1, -1) || 'path') as keyof FileFacts];
}

export function hasPlaceholder(text: string): boolean {
  return text.search(placeholders) >= 0;
}

/** Whether a placeholder's text is read as code a second time, where no one way of quoting is right. */
export function isReadTwice(commandLine: string): boolean {
  return secondShell.test(commandLine);
}

export function fillPlain(text: string, file: FileFacts): string {
  return text.replaceAll(placeholders, (token) => factFor(token, file));
}

function fillForBash(commandLine: string, file: FileFacts): string {
  const open: Quoting[] = [];
  let escaped = -1;
  return commandLine.replaceAll(tokens, (token: string, place: number) => {
    const quoting = open.at(-1) ?? '(';
    const literal = quoting === "'" || quoting === "$'";
    // After a backslash only the token's first character is plain: the quote of \$' still opens.
    const active = place === escaped ? token.slice(1) : token;
    if (token.startsWith('{')) {
      if (place !== escaped) return escapes[quoting](factFor(token, file));
      // Between double quotes that backslash is plain text, and must not escape what follows.
      return quoting === '"' ? `\\${escapes[quoting](factFor(token, file))}` : token;
    }
    if (active === '\\' && quoting !== "'") escaped = place + 1;
    else if (literal ? active.endsWith("'") : active === (quoting === '"' ? '"' : ')')) open.pop();
    else if (!literal && active === '$(') open.push('(');
    else if (quoting === '(' && Object.hasOwn(escapes, active)) open.push(active as Quoting);
    return token;
  });
}

function fillForCmd(commandLine: string, file: FileFacts): string {
  return commandLine.replaceAll(placeholders, (token: string, place: number) => {
    const inQuotes = commandLine.slice(0, place).split('"').length % 2 === 0;
    return inQuotes ? factFor(token, file) : `"${factFor(token, file)}"`;
  });
}

/** Puts the file in so that the shell reads it as plain text, within whatever quotes the placeholder stands. */
export function fillCommandLine(commandLine: string, file: FileFacts, platform: 'linux' | 'windows'): string {
  return platform === 'windows' ? fillForCmd(commandLine, file) : fillForBash(commandLine, file);
}
