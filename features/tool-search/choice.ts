// Which tools a turn is given at PRIME, and which a search gives it.

import type { ToolChoice } from '../../activities/extension.ts';
import type { Step } from '../../activities/step.ts';
import { manifestOf, turnOf } from '../../core/session/state.ts';
import { LIMITS } from '../../values/limits.ts';
import { namedIn, rankTools } from './ranking.ts';
import { declaredOf } from './rules.ts';

export async function chooseTools(
  step: Step,
  { manifest, request, guidance }: ToolChoice,
  offer: number,
): Promise<string[]> {
  const isFirst = await step.store.journal.withSession(
    step.session,
    step.seq,
    (session) => !declaredOf(session).has(session.agent),
  );
  // What a later turn brings stays in the transcript, on top of the first turn's.
  const limit = isFirst ? offer : Math.ceil(offer / 2);
  if (limit === 0) return [];
  const ranked = request.trim() ? await rankTools(step, manifest, request, limit) : [];
  return [...new Set([...ranked, ...namedIn(manifest, guidance).slice(0, limit)])];
}

/** Tools that the turn already has keep their place and do not count, so searching again goes further down the list. */
export async function findTools(step: Step, query: string): Promise<string[]> {
  const { manifest, had } = await step.store.journal.withSession(step.session, step.seq, (session) => {
    const manifest = manifestOf(session);
    return { manifest, had: new Set([...manifest.offered.map(({ name }) => name), ...(turnOf(session).wanted ?? [])]) };
  });
  const ranked = await rankTools(step, manifest, query, had.size + LIMITS.toolsFound);
  const fresh = ranked.filter((alias) => !had.has(alias)).slice(0, LIMITS.toolsFound);
  return ranked.filter((alias, place) => place < LIMITS.toolsFound || fresh.includes(alias));
}
