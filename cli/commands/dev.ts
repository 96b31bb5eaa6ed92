import { messageOf } from '../../values/text.ts';
import type { ReloadableHarness, Reloaded } from '../../workers/harness.ts';
import { type WatchedConfig, watchConfigFile } from '../../workers/local/watched-config.ts';
import { usualHome } from '../dev-file.ts';
import { createHost, published, writeDevFile } from '../hosting.ts';
import type { Output } from '../output.ts';
import { indented, lines, paragraphs, red, yellow } from '../text.ts';
import { harnessView, whereabouts } from '../views/harness.ts';
import { suggestions } from '../views/layout.ts';

const NEXT = {
  proposals: 'see what waits for a reviewer',
  sessions: 'list sessions',
};

export async function dev(output: Output, options: { config?: string; port?: number }): Promise<void> {
  const file = watchConfigFile(options.config);
  const config = await file.load();
  const host = createHost(output);
  // Loaded after the config, whose errors then show without a wait.
  const { startReloadableHarness } = await import('../../workers/harness.ts');
  const harness = await startReloadableHarness(config, { home: usualHome(), port: options.port, ...host.reporting });
  const next = { ...(config.models !== false && { chat: 'talk to the agent' }), ...NEXT };
  try {
    if (host.signal.aborted) return await host.ended();
    await published(harness, async () => {
      output.result(
        whereabouts(harness),
        paragraphs(await harnessView(harness), suggestions('In another terminal:', next)),
      );
      while (await file.changed(host.signal)) await reload(harness, file, output, host.signal);
      return host.ended();
    });
  } finally {
    await harness.close();
  }
}

async function reload(running: ReloadableHarness, file: WatchedConfig, output: Output, ending: AbortSignal) {
  const began = performance.now();
  let reloaded: Reloaded;
  try {
    reloaded = await running.reload(await file.load(ending));
  } catch (error) {
    if (ending.aborted) return;
    file.watchWidely();
    const cause = indented(messageOf(error).trim());
    return output.narrate([lines([red('Not reloaded.'), ' The last good config is still running.'], cause), '\n']);
  }
  await writeDevFile(reloaded.harness);
  output.narrate(`Reloaded the config in ${Math.round(performance.now() - began)} ms.\n`);
  if (reloaded.needRestart.length > 0)
    output.narrate([yellow(`Restart to apply ${reloaded.needRestart.join(' and ')}.`), '\n']);
}
