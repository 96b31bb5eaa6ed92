// OpenClaw as a guest: one `openclaw agent --local` for each run, with no gateway.

import { delimiter, dirname, resolve } from 'node:path';
import { z } from 'zod';
import { parseJson } from '../../../values/json.ts';
import { quoteLongNumbers } from '../../../values/numbers.ts';
import { parseOptions } from '../../../values/options.ts';
import { clip } from '../../../values/text.ts';
import { type GuestAdapter, GuestError, type GuestSetup } from '../contract.ts';
import { restoreFiles, snapshotFiles } from './files.ts';
import { soulOf } from './soul.ts';
import { inWorkspace, outputOf, programOf, type Workspace } from './workspace.ts';

const options = z.strictObject({
  /** A name in `PATH`, or a path. */
  command: z.string().min(1).default('openclaw').transform(programOf),
  /** The path of the Node.js that runs it, if the one in `PATH` is too old. */
  node: z.string().min(1).optional(),
});
export type OpenClawOptions = z.input<typeof options>;

const SERVER = 'bridge';
const NAME_CHARS = 64;

/** Its transcripts, and what it has written in its workspace. The two files that the config gives are written anew. */
const KEPT = /^(state\/agents\/main\/agent\/openclaw-agent\.sqlite(-wal)?|workspace\/(?!SOUL\.md$|AGENTS\.md$).+\.md)$/;

const ALONE = {
  OPENCLAW_CONFIG_READONLY: '1',
  OPENCLAW_DISABLE_BONJOUR: '1',
  OPENCLAW_NO_AUTO_UPDATE: '1',
  OPENCLAW_NO_RESPAWN: '1',
  OPENCLAW_OFFLINE: '1',
  OPENCLAW_SKIP_CHANNELS: '1',
  // The cache would be written on each run, and removed with the workspace.
  NODE_DISABLE_COMPILE_CACHE: '1',
};

/** OpenClaw reads `${NAME}` in its config from the environment, so no token is written to a file. */
const fromEnvironment = (name: string) => `\${${name}}`;

function configOf({ pathOf }: Workspace, { model, bridge, limits }: GuestSetup, promptChars: number) {
  const timeoutSeconds = Math.ceil(limits.timeoutMs / 1000);
  const { name, contextWindow, maxOutputTokens: maxTokens } = model;
  const provider = {
    api: 'openai-completions',
    baseUrl: model.url,
    apiKey: fromEnvironment('BRIDLE_MODEL_TOKEN'),
    timeoutSeconds,
    models: [{ id: name, name, contextWindow, maxTokens }],
  };
  const server = {
    transport: 'streamable-http',
    url: bridge.url,
    headers: { Authorization: `Bearer ${fromEnvironment('BRIDLE_BRIDGE_TOKEN')}` },
    requestTimeoutMs: limits.timeoutMs,
  };
  // A `deny` of everything takes the bridge's tools too, and an `allow` that matches nothing fails the turn.
  const policy = bridge.tools.length > 0 ? { allow: [`${SERVER}__*`] } : { deny: ['*'] };
  return {
    models: { mode: 'replace', catalogRefresh: { enabled: false }, providers: { bridle: provider } },
    agents: {
      defaults: {
        skipBootstrap: true,
        // It would cut long instructions short, with only a warning.
        bootstrapMaxChars: 20_000 + promptChars,
        bootstrapTotalMaxChars: 60_000 + promptChars,
        heartbeat: { every: '0m' },
        compaction: { memoryFlush: { enabled: false } },
        skills: [],
        timeoutSeconds,
      },
      entries: { main: { workspace: pathOf('workspace'), model: `bridle/${name}` } },
    },
    mcp: { servers: { [SERVER]: server } },
    tools: { ...policy, toolSearch: false, codeMode: false },
    cron: { enabled: false },
    plugins: { enabled: false, slots: { memory: 'none' } },
    skills: { workshop: { autonomous: { mode: 'off' } } },
    update: { checkOnStart: false },
    telemetry: { enabled: false },
    discovery: { mdns: { mode: 'off' } },
    // The default is a folder that all of the machine's runs would share.
    logging: { file: pathOf('tmp/openclaw.log') },
  };
}

const envelope = z.object({
  payloads: z.array(z.object({ text: z.string().nullish() })).default([]),
  meta: z.object({ finalAssistantVisibleText: z.string().optional() }),
});

function replyIn(output: string): string {
  const json = parseJson(quoteLongNumbers(output));
  const { data } = envelope.safeParse(json.ok && json.value);
  if (!data) throw new GuestError('unusable', `OpenClaw printed no result: ${clip(output, 500)}`);
  return data.meta.finalAssistantVisibleText ?? data.payloads.at(-1)?.text ?? '';
}

export function openclaw(given: OpenClawOptions = {}): GuestAdapter {
  const { command, node } = parseOptions('openclaw', options, given);
  const env = { ...ALONE, ...(node && { PATH: `${dirname(resolve(node))}${delimiter}${process.env.PATH}` }) };
  return {
    runtime: 'openclaw',
    toolName: (name) => `${SERVER}__${name}`.slice(0, NAME_CHARS),
    check: async (confinement) =>
      `${await outputOf(confinement, [command, '--version'], env)} on Node.js ${await outputOf(confinement, ['node', '-v'], env)}`,
    restore: (snapshot, setup) =>
      inWorkspace(setup, async (workspace) => {
        const soul = soulOf(setup);
        await restoreFiles(workspace, KEPT, snapshot);
        await workspace.write('workspace/SOUL.md', soul);
        await workspace.write('workspace/AGENTS.md', setup.system);
        await workspace.write(
          'openclaw.json',
          JSON.stringify(configOf(workspace, setup, soul.length + setup.system.length)),
        );
        return {
          async runTurn(prompt) {
            await workspace.write('message.txt', prompt);
            const turn = 'agent --local --agent main --session-key bridle --message-file message.txt --json';
            const output = await workspace.run([command, ...turn.split(' ')], {
              ...env,
              OPENCLAW_STATE_DIR: workspace.pathOf('state'),
              OPENCLAW_CONFIG_PATH: workspace.pathOf('openclaw.json'),
              BRIDLE_MODEL_TOKEN: setup.model.token,
              BRIDLE_BRIDGE_TOKEN: setup.bridge.token,
            });
            return replyIn(output);
          },
          snapshot: () => snapshotFiles(workspace, KEPT, setup),
          close: workspace.close,
        };
      }),
  };
}
