/** Prints the client's CPU time per model call. The provider runs in another process, so its time is left out. */
import { fork } from 'node:child_process';
import { once } from 'node:events';
import type { ModelRequest } from '../../core/types/model.ts';
import type { Message } from '../../core/types/transcript.ts';
import { type ModelOptions, modelOptions } from '../../models/options.ts';
import { APIS, startProvider } from '../support/provider.ts';

const tools = Array.from({ length: 10 }, (_, index) => ({
  name: `tool_${index}`,
  description: 'Looks up one record by its id.',
  inputSchema: { type: 'object', properties: { id: { type: 'string' } }, required: ['id'] },
}));

function round(index: number): Message[] {
  const call = { type: 'call', id: `c${index}`, name: 'tool_0', arguments: `{"id":"${index}"}` } as const;
  const text = `{"row":${index},"note":"shipped"},`.repeat(100).slice(0, 2048);
  return [
    { role: 'assistant', origin: 'other/model', parts: [call] },
    { role: 'tool', callId: call.id, name: call.name, text, isError: false },
  ];
}

/** As in a session, each request has one round that the adapter has not seen. */
async function cpuMsPerCall(options: ModelOptions, rounds: number, calls: number): Promise<number> {
  const { model } = modelOptions.parse(options);
  const earlier = Array.from({ length: rounds - 1 }, (_, index) => round(index)).flat();
  earlier.unshift({ role: 'user', text: 'Go.' });
  const run = async () => {
    for (let call = 0; call < calls; call++) {
      const request: ModelRequest = { system: 'You handle orders.', tools, messages: earlier.concat(round(rounds)) };
      await model.call(request, { signal: new AbortController().signal, onText() {} });
    }
  };
  await run();
  const start = process.cpuUsage();
  await run();
  const { user, system } = process.cpuUsage(start);
  return Number(((user + system) / 1000 / calls).toFixed(2));
}

if (process.send) {
  const provider = await startProvider(() => {
    provider.requests.length = 0;
    return { text: ['Looking ', 'it ', 'up.'], calls: [{ name: 'tool_0', arguments: { id: 'A1' } }] };
  });
  process.send(APIS.map((api) => provider.model(api)));
  process.once('disconnect', () => provider.close());
} else {
  const child = fork(import.meta.filename);
  const [models] = await once(child, 'message');
  for (const options of models) {
    const small = await cpuMsPerCall(options, 10, 1000);
    const medium = await cpuMsPerCall(options, 100, 300);
    const large = await cpuMsPerCall(options, 1000, 50);
    console.log(`${options.provider}: ${small} ms at 10 rounds, ${medium} at 100, ${large} at 1,000`);
  }
  child.disconnect();
}
