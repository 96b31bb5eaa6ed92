import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type HarnessOptions, modelsFromEnvironment } from '../../index.ts';
import { openProduceDatabase, produceConfig } from '../../seeds/index.ts';
import { claimHome } from '../../workers/local/home.ts';
import { play, type Stage } from '../demo/play.ts';
import { judge } from '../demo/verdict.ts';
import { usualHome } from '../dev-file.ts';
import { EXIT, type ExitCode } from '../failure.ts';
import { createHost, type Host, published } from '../hosting.ts';
import type { Output } from '../output.ts';
import { bold, dim, lines, paragraphs, type Text } from '../text.ts';
import { checklist } from '../views/checklist.ts';
import { harnessView, whereabouts } from '../views/harness.ts';
import { suggestions } from '../views/layout.ts';
import { usageView } from '../views/session.ts';

type Models = ReturnType<typeof modelsFromEnvironment>;

const SCRIPTED = lines(
  'No model is configured, so a scripted model plays its part, and its tokens are estimates. Temporal, the databases,',
  'the tools, the approval, the replay and the memory are real.',
  'For a live model set ANTHROPIC_API_KEY, OPENAI_API_KEY, GEMINI_API_KEY, or BRIDLE_MODEL_URL and BRIDLE_MODEL.',
);

export async function demo(output: Output, { serve, port }: { serve?: true; port?: number }): Promise<ExitCode> {
  const models = modelsFromEnvironment();
  const host = createHost(output);
  const options = serve ? { home: usualHome(), port } : throwawayOptions(port);

  return withStage(host, output, models, options, async (stage) => {
    host.signal.throwIfAborted();
    const title = bold('Bridle demo: a complaint at Fernhollow Produce, an invented distributor');
    output.narrate(['\n', lines(title, models ? `The model is ${nameOf(models)}.` : SCRIPTED), '\n\n']);
    if (serve) return published(stage.harness, () => showAndServe(stage, models, host));
    const { report, summary } = await show(stage, models);
    const next = { 'demo --serve': 'keep it running, to chat and review yourself', init: 'start your own agent' };
    output.result(report, paragraphs(summary, suggestions('Next:', next)));
    return report.ok ? EXIT.ok : EXIT.failed;
  }).catch(async (error) => {
    if (!host.signal.aborted) throw error;
    await host.ended();
    return EXIT.interrupted;
  });
}

/** Options for a temporary harness, which leaves nothing behind and does not touch the user's database. */
function throwawayOptions(port = 0) {
  const home = mkdtempSync(join(tmpdir(), 'bridle-demo-'));
  process.once('exit', () => rmSync(home, { recursive: true, force: true, maxRetries: 3 }));
  return { home, port, env: { ...process.env, BRIDLE_DATABASE_URL: undefined } };
}

async function withStage<Result>(
  host: Host,
  output: Output,
  models: Models,
  options: HarnessOptions & { home: string },
  use: (stage: Stage) => Promise<Result>,
): Promise<Result> {
  // The distributor's database opens before the harness and closes after it, so it needs a lock of its own.
  const folder = await claimHome(join(options.home, 'demo'));
  try {
    output.progress("Opening the distributor's database");
    const database = await openProduceDatabase(join(folder.path, 'produce'));
    const config = produceConfig(database, models);
    return await host
      .run(config, options, (harness) => use({ harness, database, output, signal: host.signal }))
      .finally(database.close);
  } finally {
    await folder.release();
  }
}

function nameOf(models: Models): string {
  if (!models) return 'scripted';
  return typeof models.fetch === 'string' ? models.fetch : `${models.fetch.provider}/${models.fetch.model}`;
}

async function show(stage: Stage, models: Models) {
  const showing = await play(stage);
  const checks = judge(showing, models !== undefined);
  const report = { ok: checks.every(({ status }) => status !== 'failed'), model: nameOf(models), checks, ...showing };
  const summary: Text = paragraphs(
    bold('What happened'),
    lines(checklist(checks), dim('The complaint took ', usageView(showing.session.usage))),
  );
  return { report, summary };
}

async function showAndServe(stage: Stage, models: Models, host: Host): Promise<ExitCode> {
  const { report, summary } = await show(stage, models);
  const next = suggestions('In another terminal, in this folder:', {
    chat: 'ask "What went wrong for Tidewrack Bistro?"',
    proposals: 'see what waits for a reviewer',
    [`sessions events ${report.session.id}`]: "read this session's log",
    [`eval --session ${report.session.id}`]: 'play it again as a scenario, with no live tool',
  });
  stage.output.result(
    { ...whereabouts(stage.harness), ...report },
    paragraphs(summary, await harnessView(stage.harness), next),
  );
  await host.ended();
  return report.ok ? EXIT.ok : EXIT.failed;
}
