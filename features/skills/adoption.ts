// Brings a tenant's bundles into line with the config's folder, by the same recorded steps as any other change.
import type { Logger } from '../../core/logger.ts';
import { must } from '../../core/session/state.ts';
import { asLoaded, labelOf, type SkillBundle } from './bundle.ts';
import { inOrder } from './compose.ts';
import { CONFIG_ACTOR, type History, inForce, type Version, versionOf } from './history.ts';
import type { SkillPath } from './path.ts';
import type { SkillStore } from './store.ts';
import { adopt, isCurrent, propose, withdraw } from './transitions.ts';

interface Adoption {
  store: SkillStore;
  path: SkillPath;
  logger: Logger;
  /** Whether a version that passes waits for a person. */
  review: boolean;
  onProgress?(message: string): void;
}

const isFromConfig = ({ steps }: Version) => steps[0].actor === CONFIG_ACTOR;
const REMOVED = "It is no longer in the config's folder.";

export async function adoptBundles(adoption: Adoption, tenant: string, bundles: SkillBundle[]): Promise<void> {
  if (!adoption.review) {
    await adoption.store.take(tenant, (history) =>
      inForce(history)
        .filter(({ steps }) => steps.findLast(({ type }) => type === 'approved')?.actor === CONFIG_ACTOR)
        .filter(({ name }) => !bundles.some((bundle) => bundle.name === name))
        .flatMap((version) => withdraw(version, CONFIG_ACTOR, REMOVED)),
    );
  }
  for (const { bundle } of inOrder(bundles.map((each) => asLoaded(each)))) await adoptBundle(adoption, tenant, bundle);
}

async function adoptBundle({ store, path, logger, review, onProgress }: Adoption, tenant: string, bundle: SkillBundle) {
  const { name, digest } = asLoaded(bundle);
  const sameAs = (history: History) => {
    const last = history.skills.get(name)?.versions.findLast(isFromConfig);
    const wasRemoved = last?.stage === 'demoted' && last.steps.at(-1)?.actor === CONFIG_ACTOR;
    return last?.digest === digest && !wasRemoved ? last : undefined;
  };
  await store.take(tenant, (history) => (sameAs(history) ? [] : propose(history, bundle, CONFIG_ACTOR)), bundle);
  const history = await store.history(tenant);
  const version = must(history.skills.get(name)?.versions.findLast(isFromConfig), name);
  const skill = labelOf(version);
  // What a person or a production score has decided since outlasts a restart.
  if (version.steps.some(({ type }) => type === 'promoted' || type === 'rejected')) return;

  const hasPassed = (version.stage === 'passed' || version.stage === 'approved') && isCurrent(history, version);
  if (!hasPassed) {
    if (bundle.scenarios.length > 0) onProgress?.(`Evaluating the skill bundle ${skill}`);
    await path.evaluate({ actor: { tenant, id: CONFIG_ACTOR } }, version, { mayUnload: true });
    await path.evaluated(tenant, version);
  }
  const taken = review
    ? []
    : await store.take(tenant, (latest) => adopt(latest, versionOf(latest, version), CONFIG_ACTOR));
  const { evaluation, steps, stage, running } = versionOf(await store.history(tenant), version);
  if (taken.length > 0) {
    const warnings = evaluation?.warnings.filter(({ code }) => code !== 'no_scenarios' && evaluation.baseline !== null);
    for (const { code, detail } of warnings ?? []) onProgress?.(`${skill} is loaded, with ${code}: ${detail}`);
  } else if (running === null && stage !== 'active') {
    const last = steps.at(-1);
    const why = last?.type === 'interrupted' ? last.note : evaluation?.refusals.join(' ') || 'It waits for a reviewer.';
    onProgress?.(`${skill} is not loaded. ${why}`);
    logger.warn(
      { tenant, skill, status: stage },
      "A skill bundle of the config's is not loaded: see `bridle skills show`",
    );
  }
}
