import { defineConfig } from 'vitest/config';

/** These need no shared server, so running only them starts none. */
const standalone = ['test/{core,grounding,mcp,models,setup}/**/*.test.ts'];
/** This replaces a module, so it cannot share a worker's. */
const isolated = ['test/access/routes.test.ts'];
const globalSetup = 'test/support/global-setup.ts';

export default defineConfig({
  test: {
    testTimeout: 60_000,
    hookTimeout: 120_000,
    maxWorkers: 2,
    projects: [
      { extends: true, test: { name: 'standalone', include: standalone } },
      { extends: true, test: { name: 'isolated', include: isolated, globalSetup } },
      {
        extends: true,
        test: {
          name: 'stack',
          include: ['test/**/*.test.ts'],
          exclude: [...standalone, ...isolated],
          // Loading Temporal and PGlite takes longer than most files' tests, so a worker does it once.
          isolate: false,
          globalSetup,
        },
      },
    ],
  },
});
