import { requireMcpSdk } from '../../../api/mcp/sdk.ts';
import { superviseProcess } from '../../../cli/lifetime.ts';
import type { Output } from '../../../cli/output.ts';
import { createLogger } from '../../../workers/logging.ts';
import { startPublicServer } from '../server.ts';

export async function serve(output: Output, { host, port }: { host: string; port: number }): Promise<void> {
  requireMcpSdk('The public catalog');
  const logger = createLogger(process.env);
  const lifetime = superviseProcess(output, logger);
  const { url, close } = await startPublicServer({ host, port, env: process.env, logger });
  output.result({ url }, `The public catalog is at ${url}/v1/tools`);
  await lifetime.ended().finally(close);
}
