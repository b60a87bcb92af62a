import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

export default defineConfig({
  root: 'renderer',
  plugins: [react()],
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
