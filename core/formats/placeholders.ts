/** `{}`, `{path}`, `{name}` and `{stem}`, which stand for a file of `/foreach` or a line of `/inputs`. */
import type { Variables } from '../model/property.ts';
import { fileVariables, percentVariable } from '../model/variables/paths.ts';
import { quoteWord } from './shell-words.ts';

export interface FileNameParts {
  path: string;
  name: string;
  stem: string;
}

/** `${name}` is a shell variable, not a placeholder. */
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

function partNamedBy(token: string): keyof FileNameParts {
  return (token.slice(1, -1) || 'path') as keyof FileNameParts;
}

function partFor(token: string, file: FileNameParts): string {
  return file[partNamedBy(token)];
}

function variableFor(token: string): string {
  return `%${fileVariables[partNamedBy(token)]}%`;
}

export function namePartsOf(path: string, platform: 'linux' | 'windows'): FileNameParts {
  const folderEnd = Math.max(path.lastIndexOf('/'), platform === 'windows' ? path.lastIndexOf('\\') : -1);
  const name = path.slice(folderEnd + 1);
  return { path, name, stem: name.replace(/(?<=.)\.[^.]*$/s, '') };
}

/** The variables that a filled command line and filled paths refer to. */
export function variablesUsedBy(texts: readonly (string | undefined)[], file: FileNameParts): Variables {
  const { path, name, stem } = fileVariables;
  const values = { [path]: file.path, [name]: file.name, [stem]: file.stem, [percentVariable]: '%' };
  const all = texts.join();
  return Object.fromEntries(Object.entries(values).filter(([variable]) => all.includes(`%${variable}%`)));
}

export function hasPlaceholder(text: string): boolean {
  return text.search(placeholders) >= 0;
}

/** Whether a second shell parses a placeholder's text, in which case no quoting is safe. */
export function isParsedTwice(commandLine: string): boolean {
  return secondShell.test(commandLine);
}

/** Says which of these file names or lines a second shell could read as code, if any. */
export function secondShellFault(commandLine: string, texts: readonly string[]): string | undefined {
  const risky = isParsedTwice(commandLine) ? texts.find((text) => quoteWord(text) !== text) : undefined;
  if (risky === undefined) return undefined;
  return `A second shell would read ${risky.slice(0, 200)} as code. Give the command line as one word, without sh -c, eval, backquotes or <<.`;
}

export function fillPlain(text: string, file: FileNameParts): string {
  return text.replaceAll(placeholders, (token) => partFor(token, file));
}

/**
 * Fills in a path. The node expands variables and `~` in paths, so a name that looks like either is passed through a
 * variable. So is a Linux name with a backslash, which would be taken for a Windows path.
 */
export function fillPath(text: string, file: FileNameParts): string {
  return text.replaceAll(placeholders, (token: string, place: number) => {
    const part = partFor(token, file);
    const mayExpand = /[$%]|^~/.test(part) || /\$\w+$|%\w*$/.test(text.slice(0, place).replaceAll(/%\w+%/g, '-'));
    const looksLikeWindows = file.path.startsWith('/') && part.includes('\\');
    return mayExpand || looksLikeWindows ? variableFor(token) : part;
  });
}

/** Whether one command reads the file and redirects its output to it, so that the shell empties it first. */
export function redirectsOntoInput(commandLine: string): boolean {
  const commands = commandLine.replaceAll(/(["']?)(?<!\$)\{(?:path)?\}\1/g, '{}').split(/&&|\|\||[;\n]/);
  const redirection = /(?<!>)>\|?\s*\{\}(?=$|[\s)|&])/;
  return commands.some(
    (each) => redirection.test(each) && /(^|[\s<=])\{\}($|[\s)|>])/.test(each.replace(redirection, '')),
  );
}

function fillForBash(commandLine: string, file: FileNameParts): string {
  const open: Quoting[] = [];
  let escaped = -1;
  return commandLine.replaceAll(tokens, (token: string, place: number) => {
    const quoting = open.at(-1) ?? '(';
    const literal = quoting === "'" || quoting === "$'";
    // After a backslash only the token's first character is plain: the quote of \$' still opens.
    const active = place === escaped ? token.slice(1) : token;
    if (token.startsWith('{')) {
      if (place !== escaped) return escapes[quoting](partFor(token, file));
      // Between double quotes that backslash is plain text, and must not escape what follows.
      return quoting === '"' ? `\\${escapes[quoting](partFor(token, file))}` : token;
    }
    if (active === '\\' && quoting !== "'") escaped = place + 1;
    else if (literal ? active.endsWith("'") : active === (quoting === '"' ? '"' : ')')) open.pop();
    else if (!literal && active === '$(') open.push('(');
    else if (quoting === '(' && Object.hasOwn(escapes, active)) open.push(active as Quoting);
    return token;
  });
}

function fillForCmd(commandLine: string, file: FileNameParts): string {
  return commandLine.replaceAll(placeholders, (token: string, place: number) => {
    const inQuotes = commandLine.slice(0, place).split('"').length % 2 === 0;
    const isBeforeQuote = !inQuotes || commandLine[place + token.length] === '"';
    const part = partFor(token, file)
      // A program reads backslashes before a quote as escapes.
      .replaceAll(/(\\+)(.?)/gs, (all, run: string, next: string) =>
        next === '"' || (next === '' && isBeforeQuote) ? run + all : all,
      )
      // A doubled quote is one quote to the program, and leaves cmd inside its quotes, which \" would not.
      .replaceAll('"', '""')
      // Quotes do not keep cmd from expanding %NAME%, but it does not expand a variable's value.
      .replaceAll('%', `%${percentVariable}%`);
    return inQuotes ? part : `"${part}"`;
  });
}

/** Fills in the placeholders, escaped for the quotes around each, so that the shell reads the file's name literally. */
export function fillCommandLine(commandLine: string, file: FileNameParts, platform: 'linux' | 'windows'): string {
  return platform === 'windows' ? fillForCmd(commandLine, file) : fillForBash(commandLine, file);
}
