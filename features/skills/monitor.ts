// Demotes a version whose production score has fallen below that of the good version before it.
import { HARNESS_ACTOR } from '../../core/events/index.ts';
import { errorFields, type Logger } from '../../core/logger.ts';
import type { Store } from '../../store/index.ts';
import { labelOf } from './bundle.ts';
import { type History, inForce, neighboursOf, promotionOf, skillOf, type Version } from './history.ts';
import { readProductionScore } from './outcomes.ts';
import { type DemotionPolicy, fallOf } from './production.ts';
import { skillsIn } from './store.ts';
import { demote } from './transitions.ts';

/** Sessions from before this may have gone badly because of a bundle that has since been replaced. */
function settledAt(history: History, version: Version): string | undefined {
  return [version, ...neighboursOf(history, version)]
    .flatMap(({ name }) => skillOf(history, name).versions.flatMap(({ steps }) => steps))
    .filter(({ type }) => type === 'promoted' || type === 'demoted')
    .map(({ at }) => at)
    .sort()
    .at(-1);
}

/** Bundles share sessions, so one fall shows in several. Only the one that was promoted last is demoted. */
export async function demoteFallen(store: Store, tenant: string, policy: DemotionPolicy): Promise<Version | undefined> {
  const history = await skillsIn(store).history(tenant);
  const { seq } = history;
  const scope = store.scope(tenant);
  const promotedAt = (version: Version) => promotionOf(version)?.seq ?? 0;
  for (const version of inForce(history).sort((one, other) => promotedAt(other) - promotedAt(one))) {
    const previous = skillOf(history, version.name).good.at(-2);
    if (!previous) continue;
    const now = await readProductionScore(scope, version, settledAt(history, version));
    const fall = now.sessions >= policy.minSessions && fallOf(now, await readProductionScore(scope, previous), policy);
    if (!fall) continue;
    const taken = await skillsIn(store).take(tenant, (latest) =>
      latest.seq === seq ? demote(latest, version, HARNESS_ACTOR, fall) : [],
    );
    return taken.length > 0 ? version : undefined;
  }
  return undefined;
}

export function startSkillMonitor(
  store: Store,
  tenants: Iterable<string>,
  policy: DemotionPolicy & { every: number },
  logger: Logger,
) {
  let looking: Promise<void> | undefined;
  async function look(): Promise<void> {
    for (const tenant of tenants) {
      await demoteFallen(store, tenant, policy).then(
        (version) =>
          version && logger.warn({ tenant, skill: labelOf(version) }, 'Demoted a skill bundle whose score fell'),
        (error) => logger.warn({ tenant, ...errorFields(error) }, 'Could not score skill bundles'),
      );
    }
    looking = undefined;
  }
  const timer = setInterval(() => (looking ??= look()), policy.every).unref();
  return {
    async stop(): Promise<void> {
      clearInterval(timer);
      await looking;
    },
  };
}
