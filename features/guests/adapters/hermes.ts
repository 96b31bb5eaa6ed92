// Hermes Agent as a guest: one Python process for each run.
import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { parseOptions } from '../../../values/options.ts';
import { type GuestAdapter, GuestError, type GuestSetup } from '../contract.ts';
import { guestFailure } from '../events.ts';
import { restoreFiles, snapshotFiles } from './files.ts';
import { HERMES_TURN } from './hermes-turn.ts';
import { soulOf } from './soul.ts';
import { inWorkspace, outputOf, programOf } from './workspace.ts';

const options = z.strictObject({
  /** Of the environment that has `hermes-agent[mcp]`: a name in `PATH`, or a path. */
  python: z.string().min(1).default('python3').transform(programOf),
});
export type HermesOptions = z.input<typeof options>;

const KEPT = /^history\.json$/;
const LEAST_CONTEXT = 64_000;

const VERSIONS =
  'import platform; from importlib.metadata import version as v; ' +
  'print("hermes-agent", v("hermes-agent"), "with mcp", v("mcp"), "on Python", platform.python_version())';

const result = z.object({ text: z.string(), code: guestFailure.optional() });

function configOf({ model, bridge, limits }: GuestSetup, soul: string) {
  const server = {
    url: bridge.url,
    // biome-ignore lint/suspicious/noTemplateCurlyInString: Hermes reads it from the environment
    headers: { Authorization: 'Bearer ${BRIDLE_BRIDGE_TOKEN}' },
    timeout: Math.ceil(limits.timeoutMs / 1000),
    skip_preflight: true,
    tools: { resources: false, prompts: false },
    sampling: { enabled: false },
  };
  return {
    model: { provider: 'custom', base_url: model.url, default: model.name, context_length: model.contextWindow },
    mcp_servers: { bridge: server },
    tools: { tool_search: { enabled: 'off' } },
    agent: { environment_probe: false, coding_context: 'off', verify_on_stop: false },
    context_file_max_chars: 20_000 + soul.length,
    security: { tirith_enabled: false, allow_lazy_installs: false },
    model_catalog: { enabled: false },
    curator: { enabled: false },
  };
}

function jobOf({ model, bridge, limits, system }: GuestSetup, prompt: string) {
  const addresses = [model, bridge]
    .map(({ url }) => new URL(url))
    .map(({ hostname, port }) => [hostname, Number(port)]);
  const { url, name, maxOutputTokens: maxTokens } = model;
  return {
    prompt,
    system,
    addresses,
    hasTools: bridge.tools.length > 0,
    url,
    model: name,
    maxTokens,
    maxIterations: limits.maxIterations,
  };
}

export function hermes(given: HermesOptions = {}): GuestAdapter {
  const { python } = parseOptions('hermes', options, given);
  return {
    runtime: 'hermes',
    toolName: (name) => `mcp__bridge__${name.replace(/\W/g, '_')}`,
    check: (confinement) => outputOf(confinement, [python, '-I', '-c', VERSIONS]),
    restore: (snapshot, setup) =>
      inWorkspace(setup, async (workspace) => {
        if (setup.model.contextWindow < LEAST_CONTEXT) {
          throw new GuestError('unusable', `Hermes needs models whose contextWindow is at least ${LEAST_CONTEXT}.`);
        }
        const soul = soulOf(setup);
        await restoreFiles(workspace, KEPT, snapshot);
        await workspace.write('SOUL.md', soul);
        // JSON is YAML.
        await workspace.write('config.yaml', JSON.stringify(configOf(setup, soul)));
        return {
          async runTurn(prompt) {
            await workspace.write('job.json', JSON.stringify(jobOf(setup, prompt)));
            await workspace.run([python, '-I', '-c', HERMES_TURN], {
              HERMES_HOME: workspace.folder,
              HERMES_DISABLE_LAZY_INSTALLS: '1',
              BRIDLE_MODEL_TOKEN: setup.model.token,
              BRIDLE_BRIDGE_TOKEN: setup.bridge.token,
            });
            const { code, text } = result.parse(JSON.parse(await readFile(workspace.pathOf('result.json'), 'utf8')));
            if (code) throw new GuestError(code, text);
            return text;
          },
          snapshot: () => snapshotFiles(workspace, KEPT, setup),
          close: workspace.close,
        };
      }),
  };
}
