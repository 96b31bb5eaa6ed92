// The SDK's own client, as someone with only a URL and a key would set it up.
import { randomUUID } from 'node:crypto';
import { SendMessageRequest, Task } from '@a2a-js/sdk';
import { ClientFactory, JsonRpcTransportFactory } from '@a2a-js/sdk/client';

export function stockClient(url: string, key: string) {
  const fetchImpl = (to, init) => fetch(to, { ...init, headers: { ...init.headers, Authorization: `Bearer ${key}` } });
  return new ClientFactory({ transports: [new JsonRpcTransportFactory({ fetchImpl })] }).createFromUrl(url);
}

export const saying = (text: string, more = {}, configuration = {}) =>
  SendMessageRequest.fromJSON({
    message: { messageId: randomUUID(), role: 'ROLE_USER', parts: [{ text }], ...more },
    configuration,
  });

export const json = (task) => Task.toJSON(task);
export const stateOf = (task) => json(task).status.state.replace('TASK_STATE_', '');
export const sessionOf = (task) => task.id.split('_')[1];
