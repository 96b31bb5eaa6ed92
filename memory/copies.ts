// A learned procedure has a shared copy, and one for each owner with that owner's tasks. A person's edit reaches all.
import type { Profile } from '../core/types/identity.ts';
import type { TenantScope } from '../store/database.ts';
import type { Change } from './change.ts';
import type { Cause, Memory, MemoryItem } from './engine.ts';
import { idOf, type Revision, retracted, written } from './revisions.ts';
import { readWithHistory } from './rows.ts';
import { ownerScope, sharedScope } from './scopes.ts';
import { spaceOf } from './spaces.ts';

/** The shared copy as it was learned, whether or not it is stored, and the ids of all copies. */
async function copiesOf(store: TenantScope, { id, kind, scope, planes, dependsOn, private: values }: Memory) {
  const stored = kind === 'procedure' && spaceOf(scope) === null ? await readWithHistory(store, id) : undefined;
  if (!stored || stored.ref !== undefined) return undefined;
  const { text, source } = stored.history.at(-1) ?? stored;
  // A private scope's key is a digest. The session's first event says whose it is, and outlasts an erasure.
  const [opened] = await store.query<{ codes: Profile }>(
    'select codes from bridle.events where tenant = $1 and session_id = $2 and seq = 1',
    [source.sessionId],
  );
  if (!opened) return undefined;
  const profile = opened.codes;
  const learned = { class: 'working', kind, text, source, planes, dependsOn, private: values } as const;
  const shared: MemoryItem = { ...learned, scope: sharedScope(profile) };
  const procedures = await store.query<{ id: string; actor: string | null; subject: string | null }>(
    `select id, actor_id as actor, subject_id as subject from bridle.memory_index
     where tenant = $1 and kind = 'procedure' and not in_space`,
  );
  const owned = procedures.filter(({ id, actor, subject }) => {
    const owner = { ...profile, actor: actor ?? '', subjectId: subject ?? undefined };
    return id === idOf({ ...learned, scope: ownerScope(owner) });
  });
  return { shared, ids: [idOf(shared), ...owned.map((row) => row.id)] };
}

/**
 * Passes a person's change of `memory` on to its other copies. The shared copy is stored if it was not, because it is
 * what keeps a new owner from learning the old text. A change to a subject's copy may be about that subject, so in that
 * case the other copies are only retracted.
 */
export async function reviseCopies(
  store: TenantScope,
  draft: Change,
  memory: Memory,
  cause: Cause,
  revision: (memory: Memory) => Revision,
): Promise<void> {
  const copies = await copiesOf(store, memory);
  if (!copies) return;
  const { shared, ids } = copies;
  const isOfSubject = memory.scope.subjectId !== undefined;
  if (isOfSubject && memory.status === 'active' && memory.text === shared.text) return;
  await draft.read(ids);
  const sharedId = idOf(shared);
  const [, first] = draft.get(sharedId) ? [] : written(sharedId, undefined, shared);
  if (first) draft.put(...first);
  for (const copy of ids.filter((id) => id !== memory.id).flatMap((id) => draft.get(id) ?? [])) {
    if (!isOfSubject) draft.put(...revision(copy));
    else if ([shared.text, draft.original(memory.id)?.text].includes(copy.text))
      draft.put(...retracted(copy, { source: cause.source }));
  }
}
