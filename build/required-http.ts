import type { Plugin } from 'rolldown';

const id = '\0required-http';

/**
 * Has a bundle load node:http with `require`. An `import` makes Node read every export, and the getter of `WebSocket`
 * loads the whole of `fetch`, which takes several megabytes of each process.
 */
export function requiredHttp(): Plugin {
  return {
    name: 'required-http',
    resolveId: {
      filter: { id: /^(node:)?http$/ },
      handler: (_source, _importer, { kind }) => (kind === 'require-call' ? null : id),
    },
    load: { filter: { id: new RegExp(`^${id}$`) }, handler: () => "module.exports = require('node:http');" },
  };
}
