// What accounts for a divergence in a record that is intact.

import type { Manifest } from '../core/session/manifest.ts';
import { HARNESS_VERSION } from '../core/version.ts';
import type { Difference, DivergenceCause } from '../resources/replays.ts';
import { canonical } from '../values/digest.ts';
import { changedPaths } from './diff.ts';
import { signedUpTo } from './integrity.ts';
import { manifestIdOf, type Recording } from './recording.ts';

/** The parts of a manifest, in the order in which a change to them is likely to change what the rules derive. */
const PARTS: [DivergenceCause, (manifest: Manifest) => object][] = [
  // A bundle changes tools, budgets and the prompt too, so it comes before them.
  ['bundle', ({ skills }) => ({ skills: Object.fromEntries(skills?.loaded.map((each) => [each.name, each]) ?? []) })],
  [
    'policy',
    ({
      id,
      policyVersion,
      promptVersion,
      promptTokens,
      promptBytes,
      maskingNote,
      wording,
      instructions,
      system,
      offered,
      unlisted,
      labelsInput,
      models,
      skills,
      tools,
      ...rest
    }) => ({
      ...rest,
      tools: Object.fromEntries(tools.map(({ description: _, ...tool }) => [tool.name, tool])),
    }),
  ],
  ['model', ({ models }) => ({ models })],
  [
    'prompt',
    ({ instructions, promptVersion, maskingNote, wording }) => ({ instructions, promptVersion, maskingNote, wording }),
  ],
];

export const because = (difference: Difference, cause: DivergenceCause, why: string): Difference => ({
  ...difference,
  cause,
  detail: `${difference.detail}. ${why}`,
});

/** Only a signed record can plead another version, as anyone who forges the rest can forge that too. */
export function blameHarness({ events }: Recording, difference: Difference): Difference {
  const { seq } = difference;
  const version = events.slice(0, seq).findLast(({ codes }) => codes.harnessVersion)?.codes.harnessVersion;
  if (version === undefined || version === HARNESS_VERSION || seq > signedUpTo(events)) return difference;
  return because(difference, 'harness', `Bridle ${version} wrote it, and this is ${HARNESS_VERSION}`);
}

/** For a difference that arises only under the `current` configuration. */
export function blameConfiguration({ events, manifests }: Recording, current: Manifest, difference: Difference) {
  const adopted = events.slice(0, difference.seq).flatMap((event) => manifestIdOf(event) ?? []);
  // A call in the background is still judged by the manifest of the turn that made it.
  for (const recorded of [...new Set(adopted.reverse())].flatMap((id) => manifests.get(id) ?? [])) {
    for (const [cause, partOf] of PARTS) {
      if (canonical(partOf(recorded)) === canonical(partOf(current))) continue;
      const paths = changedPaths(partOf(recorded), partOf(current)).map(({ path }) => path);
      return because(difference, cause, `The configuration has changed at ${paths.join(', ')}`);
    }
  }
  return difference;
}
