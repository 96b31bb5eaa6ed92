import type { SessionAudience } from '../../core/types/identity.ts';
import { startWorkerProcess } from '../../workers/cluster/worker.ts';
import { type ProcessOptions, runProcess } from '../cluster-process.ts';
import type { Output } from '../output.ts';

export function worker(output: Output, options: ProcessOptions & { audience: SessionAudience[] }): Promise<void> {
  const { host, port, audience: audiences } = options;
  return runProcess(output, options, async (config, surroundings) => {
    const started = await startWorkerProcess(config, { ...surroundings, host, port, audiences });
    const { url } = started;
    output.result({ url, audiences }, `Running sessions for ${audiences.join(', ')}. Health checks are at ${url}`);
    return started;
  });
}
