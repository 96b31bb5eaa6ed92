// Ends the evaluations whose process has died, which would otherwise be under way for good.
import { errorFields, type Logger } from '../../core/logger.ts';
import type { Store } from '../../store/index.ts';
import { isEvalLost } from '../evals/run-store.ts';
import { labelOf } from './bundle.ts';
import { versionOf } from './history.ts';
import { skillsIn } from './store.ts';
import { interruptEvaluation } from './transitions.ts';

const LOOK_EVERY_MS = 30_000;
const LOST = 'The process that was running it has stopped.';

async function endLostEvaluations(store: Store, tenant: string): Promise<void> {
  const { skills } = await skillsIn(store).history(tenant);
  const underWay = [...skills.values()]
    .flatMap(({ versions }) => versions)
    .flatMap(({ running, steps }) => (running === null ? [] : steps.filter(({ seq }) => seq === running)));
  for (const begun of underWay) {
    if (!(await isEvalLost(store.scope(tenant), labelOf(begun), begun.at))) continue;
    await skillsIn(store).take(tenant, (history) => interruptEvaluation(versionOf(history, begun), begun.seq, LOST));
  }
}

/** Looks at once, and then until the function that it returns is called. */
export function watchForLostEvaluations(store: Store, tenants: Iterable<string>, logger: Logger) {
  async function look(): Promise<void> {
    for (const tenant of tenants) {
      await endLostEvaluations(store, tenant).catch((error) =>
        logger.warn({ tenant, ...errorFields(error) }, 'Could not look for lost evaluations of skill bundles'),
      );
    }
  }
  let looking = look();
  const timer = setInterval(() => {
    looking = looking.then(look);
  }, LOOK_EVERY_MS).unref();
  return () => {
    clearInterval(timer);
    return looking;
  };
}
