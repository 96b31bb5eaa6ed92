// The top of a rules file. scripts/build-rules.mjs bundles it with the kernel and with each feature's `rules.ts`.

import { rulebookOf } from '../../core/rules/rulebook.ts';
import type { FeatureRules, Manifests } from '../../core/session/rulebook.ts';
import { must } from '../../core/session/state.ts';
import type { RerunRequest, Rules } from './contract.ts';
import { rerun } from './rerun.ts';
export function rulesOf(features: FeatureRules[]): Rules {
  const rulebook = rulebookOf(features);
  return {
    start(request) {
      const { session, events, manifests, ranges, manifest }: RerunRequest = JSON.parse(request);
      const recorded: Manifests = (id) => must(manifests[id], `manifest ${id}`);
      const running = rerun(
        rulebook,
        { session, events, manifests: recorded },
        {
          // The recorded ids and policy versions are kept, as events name them, so that only the decisions can differ.
          manifests: manifest && ((id) => ({ ...manifest, id, policyVersion: recorded(id).policyVersion })),
          derives: (seq) => ranges.some(([first, last]) => first <= seq && seq <= last),
        },
      );
      return () => {
        const { done, value } = running.next();
        return done ? JSON.stringify(value) : undefined;
      };
    },
  };
}
