import { type AddressInfo, isIPv6 } from 'node:net';
import type { FastifyInstance } from 'fastify';
import { BridleError } from '../values/errors.ts';
import { messageOf } from '../values/text.ts';

export interface Address {
  host: string;
  /** 0 picks any free port. */
  port: number;
}

/** Gives the URL that it listens at. */
export async function listen(
  app: Pick<FastifyInstance, 'listen' | 'server'>,
  { host, port }: Address,
): Promise<string> {
  await app.listen({ host, port }).catch((error) => {
    throw new BridleError('setup_failed', `Cannot serve on port ${port} of ${host}: ${messageOf(error)}`);
  });
  return `http://${isIPv6(host) ? `[${host}]` : host}:${(app.server.address() as AddressInfo).port}`;
}
