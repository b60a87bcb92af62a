/** The text that bash reads as exactly this word, wherever in a command it stands. */
export function quoteWord(word: string): string {
  return /^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`;
}

function quoteForCmd(word: string): string {
  return /^[^\s"]+$/.test(word)
    ? word
    : `"${word.replaceAll(/(?<!\\)\\+(?="|$)/g, '$&$&').replaceAll('"', String.raw`\"`)}"`;
}

/** A command line of these words. On Windows it is as near as can be to what was typed. */
export function joinWords(words: readonly string[], platform: 'linux' | 'windows'): string {
  return words.map(platform === 'windows' ? quoteForCmd : quoteWord).join(' ');
}
