import { quoteWord } from '../../formats/shell-words.ts';
import { command } from '../command.ts';
import { node } from './node/index.ts';

export const env = command({
  summary: "Print the shell line that puts HPC Pack's command names on PATH.",
  notes: ["The commands also work in capitals. `node` takes HPC Pack's sub-commands and passes all else to Node.js."],
  examples: ['eval "$(drover env)"'],
  async run({ show }, context) {
    const folder = (await context.services()).installLaunchers(Object.keys({ ...node.commands, ...node.aliases }));
    await show({ launcherFolder: folder }, () => [`export PATH=${quoteWord(folder)}:"$PATH"`]);
  },
});
