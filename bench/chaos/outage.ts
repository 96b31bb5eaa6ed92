// The provider fails every request for a long time, and nobody does anything about it.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createClient, paginate, type SessionSummary } from '../../client/index.ts';
import { must } from '../../core/session/state.ts';
import { startCluster } from '../cluster/index.ts';
import { chatCompletionStream } from '../overhead/mock-wire.mjs';
import { progress, type Row } from '../report.ts';
import { atMost, exactly, inPool } from '../scale/rig.ts';
import { serveOutside } from './outside.ts';

const RECOVERY_TARGET_S = 60;
const GIVE_UP_MS = 300_000;
const POLL_MS = 1000;

export async function outage(minutes: number, sessions = 1000): Promise<Row[]> {
  const provider = { isDown: true, refusedAt: [] as number[] };
  const server = await serveOutside(async (_, response) => {
    if (provider.isDown) return void response.writeHead(provider.refusedAt.push(Date.now()) % 2 ? 429 : 500).end();
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(chatCompletionStream({ text: 'Hello!' }, { input: 100, output: 2 }));
  });
  const config = join(import.meta.dirname, '../scale/bridle.config.mjs');
  const cluster = await startCluster({ config, apis: 1, workers: 2, env: { BENCH_MODEL_URL: server.url } });
  try {
    const client = createClient({ url: must(cluster.apis[0], 'API process').url, apiKey: cluster.keys().operator });
    const anyIs = async (status: SessionSummary['status']) =>
      (await client.sessions.list({ status, limit: 1 })).items.length > 0;
    const endsAt = Date.now() + minutes * 60_000;
    await inPool(sessions, 32, () => client.sessions.create({ input: 'Hello' }));
    progress(`${sessions} sessions have met the outage`);
    await sleep(Math.max(endsAt - Date.now(), 0));

    provider.isDown = false;
    const recoveredAt = Date.now();
    while (((await anyIs('waiting')) || (await anyIs('running'))) && Date.now() - recoveredAt < GIVE_UP_MS)
      await sleep(POLL_MS);
    const seconds = (Date.now() - recoveredAt) / 1000;
    let answered = 0;
    for await (const { status, usage } of paginate((cursor) => client.sessions.list({ cursor })))
      answered += Number(status === 'idle' && usage.modelCalls === 1);
    const lately = provider.refusedAt.filter((at) => at > recoveredAt - 60_000);
    return [
      exactly('outage.answered_with_no_person', answered, 'sessions', sessions),
      atMost('outage.all_went_on_after', seconds, 's', RECOVERY_TARGET_S),
      { name: 'outage.requests_refused', value: provider.refusedAt.length, unit: 'requests' },
      { name: 'outage.requests_in_its_last_minute', value: lately.length, unit: 'requests' },
    ];
  } finally {
    await cluster.stop();
    server.close();
  }
}
