// The config of a process that a test kills.
import { activityTool, defineConfig, workflowTool } from 'bridle-harness';
import { z } from 'zod';

// The test's process holds the other end, so this one cannot outlive it.
process.stdin
  .on('end', () => process.exit(1))
  .resume()
  .unref();

const effect = {
  description: 'Pays',
  input: z.object({ id: z.string() }),
  tier: 'irreversible',
  taskQueue: 'team-crash',
};

export default defineConfig({
  models: { fetch: JSON.parse(process.env.MODEL) },
  tools: [
    activityTool({ ...effect, name: 'work', autoApprove: 'true' }),
    workflowTool({ ...effect, name: 'fulfil', autoApprove: 'true', args: ({ id }) => [id] }),
    activityTool({ ...effect, name: 'pay', type: 'work' }),
  ],
  taskQueues: { 'agents-crash': { actor: 'flows', agents: ['default'] } },
});
