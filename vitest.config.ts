import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    projects: [
      { test: { name: 'unit', include: ['{core,renderer,electron}/**/*.test.ts'], testTimeout: 60_000 } },
      {
        test: {
          name: 'system',
          include: ['tests/**/*.test.ts'],
          testTimeout: 180_000,
          // Every head that a test starts inherits this, so that none can reboot the machine.
          env: { DROVER_RESTART_COMMAND: 'true' },
          hookTimeout: 120_000,
          expect: { poll: { timeout: 60_000, interval: 50 } },
        },
      },
    ],
    maxWorkers: 2,
  },
});
