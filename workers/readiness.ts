import { setTimeout as sleep } from 'node:timers/promises';
import type { NativeConnection } from '@temporalio/worker';
import type { Database } from '../store/database.ts';
import { keyProblem } from '../store/keyring.ts';
import { schemaProblem } from '../store/migrations/index.ts';
import { BridleError } from '../values/errors.ts';

const DEADLINE_MS = 2000;

export interface Readiness {
  /** Rejects with the reason why this process should be given no work. */
  check(): Promise<void>;
  /** Like `check`, without Temporal. Requests are served during its outage, which must not empty a load balancer. */
  checkForRequests(): Promise<void>;
  /** From now on both checks fail. */
  withdraw(): void;
}

/** A timer of its own, because Temporal's client goes on retrying past a call's deadline. */
function inTime(server: string, problem: Promise<string | undefined>): Promise<string | undefined> {
  const silent = `${server} does not answer`;
  return Promise.race([problem.catch(() => silent), sleep(DEADLINE_MS, silent, { ref: false })]);
}

/** Health checks need no key, so requests that overlap share one probe. */
function probe(server: string, findProblem: () => Promise<string | undefined>) {
  let asking: Promise<string | undefined> | undefined;
  return () => {
    asking ??= inTime(server, findProblem()).finally(() => {
      asking = undefined;
    });
    return asking;
  };
}

export function readinessOf(database: Database, temporal: NativeConnection, publicKey: string): Readiness {
  let withdrawn = false;
  const ofDatabase = probe(
    'PostgreSQL',
    async () => (await database.writeProblem()) ?? (await schemaProblem(database)) ?? keyProblem(database, publicKey),
  );
  const ofTemporal = probe('Temporal', async () => {
    await temporal.withDeadline(Date.now() + DEADLINE_MS, () => temporal.workflowService.getSystemInfo({}));
    return undefined;
  });

  async function check(probes: (typeof ofDatabase)[]): Promise<void> {
    if (withdrawn) throw new BridleError('unavailable', 'This process is shutting down');
    const problem = (await Promise.all(probes.map((ask) => ask()))).find(Boolean);
    if (problem) throw new BridleError('unavailable', problem);
  }

  return {
    check: () => check([ofDatabase, ofTemporal]),
    checkForRequests: () => check([ofDatabase]),
    withdraw() {
      withdrawn = true;
    },
  };
}
