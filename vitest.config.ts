import { defineConfig } from 'vitest/config';
import { WORKER_FLAGS } from './test/support/node-flags.ts';
import { SlowFirst } from './test/support/sequencer.ts';

/** These need no shared server, so running only them starts none. */
const standalone = [
  'test/docs/links.test.ts',
  'test/waits/when.test.ts',
  'test/procedures/values.test.ts',
  'test/guests/{parts,population}.test.ts',
  'test/{core,grounding,mcp,models,setup}/**/*.test.ts',
  'test/privacy/{detectors*,masking*}.test.ts',
];
/** This replaces a module, so it cannot share a worker's. */
const isolated = ['test/setup/binary.test.ts'];
/** These take long and prove the same on either database, so they run only in the pass on a PostgreSQL server. */
const slow = process.env.BRIDLE_DATABASE_URL
  ? []
  : [
      'test/cli/{client,demo,dev,eval,governance,reload}.test.ts',
      'test/bench/model.test.ts',
      'test/session/{roll-over,provider-outage,providers,tool-failures,mcp,crashes,signals,restarts,privacy,budgets}.test.ts',
      'test/api/waiting.test.ts',
      'test/docs/{guides,tutorial}.test.ts',
      'test/examples/examples.test.ts',
      'test/temporal/{turns,tools,crash}.test.ts',
      'test/schedules/{runs,deploys,crash}.test.ts',
      'test/audit/rules.test.ts',
      'test/a2a/{children,peers}.test.ts',
      'test/loop/{act,learning,private-values,judge}.test.ts',
      'test/governance/{evidence,cut-short,gate,mediation,approved-values}.test.ts',
      'test/{chat,users}/*.test.ts',
      'test/scripts/*.test.ts',
      'test/procedures/tools.test.ts',
      'test/{slack,what-if}/*.test.ts',
      'test/governance/integrations.test.ts',
      'test/forks/{cli,forks}.test.ts',
      'test/jobs/{cli,jobs}.test.ts',
      'test/session/lazy-features.test.ts',
      'test/tool-search/{wire,elsewhere}.test.ts',
      'test/waits/{waits,crash}.test.ts',
      'test/session/{controls,wording,mishaps,routing}.test.ts',
      'test/telephony/telephony.test.ts',
      'test/mcp-endpoint/endpoint.test.ts',
      'test/guests/proxy.test.ts',
    ];

export default defineConfig({
  test: {
    testTimeout: 60_000,
    hookTimeout: 120_000,
    // One more than two cores, as some file is always waiting for a timer.
    maxWorkers: 3,
    sequence: { sequencer: SlowFirst },
    // Loading Temporal and PGlite takes longer than most files' tests, so a worker does it once.
    isolate: false,
    execArgv: WORKER_FLAGS,
    projects: [
      { extends: true, test: { name: 'isolated', include: isolated, isolate: true } },
      { extends: true, test: { name: 'standalone', include: standalone, exclude: isolated } },
      {
        extends: true,
        test: {
          name: 'stack',
          include: ['test/**/*.test.ts'],
          exclude: [...standalone, ...slow, '**/node_modules/**'],
          globalSetup: 'test/support/global-setup.ts',
        },
      },
    ],
  },
});
