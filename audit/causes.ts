// What accounts for a divergence in a record that is intact.

import type { Manifest } from '../core/session/manifest.ts';
import type { Rulebook } from '../core/session/rulebook.ts';
import { overlayOf } from '../core/session/rulebook.ts';
import { HARNESS_VERSION } from '../core/version.ts';
import type { Difference, DivergenceCause } from '../resources/replays.ts';
import { canonical } from '../values/digest.ts';
import { signedUpTo } from './integrity.ts';
import { manifestIdOf, type Recording, rulesIdOf } from './recording.ts';
import { changedPaths } from './rules/diff.ts';
import { ownRules } from './rules/own.ts';

/** The parts of a manifest, in the order in which a change to them is likely to change what the rules derive. */
const PARTS: [DivergenceCause, (manifest: Manifest, rulebook: Rulebook) => object][] = [
  // A skill bundle also changes tools, budgets and the prompt, so it is checked first.
  [
    'bundle',
    (manifest, rulebook) => ({
      skills: Object.fromEntries(overlayOf(rulebook, manifest)?.parts.map((each) => [each.name, each]) ?? []),
    }),
  ],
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

/** Blames a difference on changed rules, if other rules than today's wrote the event. */
export function blameRules({ events }: Recording, difference: Difference): Difference {
  const { seq } = difference;
  const before = events.slice(0, seq);
  const id = before.map(rulesIdOf).findLast(Boolean);
  if (id === ownRules().id) return difference;
  if (id)
    return because(
      difference,
      'harness',
      `The rules ${id.slice(0, 12)} wrote it, and today's are ${ownRules().id.slice(0, 12)}`,
    );
  // Release 0.1.0 stored no rules. Its version is an excuse only in a signed record, since a forger could add it.
  const version = before.findLast(({ codes }) => codes.harnessVersion)?.codes.harnessVersion;
  if (version === undefined || version === HARNESS_VERSION || seq > signedUpTo(events)) return difference;
  return because(difference, 'harness', `Bridle ${version} wrote it, and this is ${HARNESS_VERSION}`);
}

/** For a difference that arises only under the `current` configuration. */
export function blameConfiguration(
  rulebook: Rulebook,
  { events, manifests }: Recording,
  current: Manifest,
  difference: Difference,
) {
  const adopted = events.slice(0, difference.seq).flatMap((event) => manifestIdOf(event) ?? []);
  // A call in the background is still judged by the manifest of the turn that made it.
  for (const recorded of [...new Set(adopted.reverse())].flatMap((id) => manifests.get(id) ?? [])) {
    for (const [cause, partOf] of PARTS) {
      if (canonical(partOf(recorded, rulebook)) === canonical(partOf(current, rulebook))) continue;
      const paths = changedPaths(partOf(recorded, rulebook), partOf(current, rulebook)).map(({ path }) => path);
      return because(difference, cause, `The configuration has changed at ${paths.join(', ')}`);
    }
  }
  return difference;
}
