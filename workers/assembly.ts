import { errorFields, type Logger } from '../core/logger.ts';
import type { Surroundings } from './services.ts';

export type Defer = (cleanUp: () => unknown) => void;

/** What each part of a process is started with. */
export type Assembly = Surroundings & { defer: Defer };

/** Runs `start`. Closing the result, or a failure on the way, runs what it has deferred, last first and once. */
export async function assemble<Started>(
  logger: Logger,
  start: (defer: Defer) => Promise<Started>,
): Promise<Started & { close(): Promise<void> }> {
  const cleanUps: (() => unknown)[] = [];
  let closed: Promise<void> | undefined;
  const cleanUpInReverse = async () => {
    for (const cleanUp of cleanUps.reverse()) {
      await Promise.resolve()
        .then(cleanUp)
        .catch((error) => logger.error(errorFields(error), 'Could not shut down cleanly'));
    }
  };
  const close = () => {
    closed ??= cleanUpInReverse();
    return closed;
  };
  try {
    return { ...(await start((cleanUp) => cleanUps.push(cleanUp))), close };
  } catch (error) {
    await close();
    throw error;
  }
}

/**
 * Gives an `assemble` for parts that may be closed while the process goes on. Those still open at shutdown are closed
 * in the place that this call has among what is deferred.
 */
export function replaceableParts(assembly: Assembly) {
  const open = new Set<() => Promise<void>>();
  assembly.defer(() => Promise.all([...open].map((close) => close())));
  return async <Started>(start: (own: Assembly) => Promise<Started>) => {
    const part = await assemble(assembly.logger, async (defer) => ({ started: await start({ ...assembly, defer }) }));
    open.add(part.close);
    return { started: part.started, close: () => part.close().finally(() => open.delete(part.close)) };
  };
}
