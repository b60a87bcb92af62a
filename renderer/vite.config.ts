import react from '@vitejs/plugin-react';
import { defineConfig, type Plugin } from 'vite';

/** An open console then asks for no script again, since by then another program may have the head's port. */
const preloadEveryChunk: Plugin = {
  name: 'preload-every-chunk',
  transformIndexHtml: (_, { bundle = {} }) =>
    Object.values(bundle)
      .filter((file) => file.type === 'chunk' && !file.isEntry)
      .map(({ fileName }) => ({
        tag: 'link',
        attrs: { rel: 'modulepreload', crossorigin: true, fetchpriority: 'low', href: `/${fileName}` },
        injectTo: 'body',
      })),
};

export default defineConfig({
  root: 'renderer',
  plugins: [react(), preloadEveryChunk],
  logLevel: 'warn',
  build: {
    outDir: '../dist/renderer',
    emptyOutDir: true,
    target: 'chrome114',
    // The console is loaded from its own machine, where size costs little.
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1500,
  },
});
