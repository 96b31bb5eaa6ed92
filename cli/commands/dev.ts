import { loadConfigFile } from '../../workers/config-file.ts';
import { usualHome } from '../dev-file.ts';
import { createHost, published } from '../hosting.ts';
import type { Output } from '../output.ts';
import { paragraphs } from '../text.ts';
import { harnessView, whereabouts } from '../views/harness.ts';
import { suggestions } from '../views/layout.ts';

const NEXT = {
  chat: 'talk to the agent',
  proposals: 'see what waits for a reviewer',
  sessions: 'list sessions',
};

export async function dev(output: Output, options: { config?: string; port?: number }): Promise<void> {
  const config = await loadConfigFile(options.config);
  const host = createHost(output);
  await host.run(config, { home: usualHome(), port: options.port }, async (harness) => {
    if (host.signal.aborted) return host.ended();
    return published(harness, async () => {
      output.result(
        whereabouts(harness),
        paragraphs(await harnessView(harness), suggestions('In another terminal:', NEXT)),
      );
      return host.ended();
    });
  });
}
