import { tokensIn } from '../core/compaction.ts';
import type { PrimedMemory } from '../core/events.ts';
import { clip } from '../core/text.ts';
import type { Memory, MemoryEngine, MemoryScope } from './engine.ts';
import { type Learner, scopesOf, sharedScope } from './scopes.ts';

export type Candidate = Omit<PrimedMemory, 'label'>;

const RECALLED = 24;
const AT_MOST: Partial<Record<Memory['kind'], number>> = { procedure: 3, correction: 4, friction: 2, fact: 6 };
const SCHEMAS_LISTED = 100;

/** A memory as a model is shown it: what it is, who said it, and its text. */
export function candidateOf({ id, kind, text, source, speaker, at }: Memory, maxChars: number): Candidate {
  const said = [speaker, at].filter(Boolean).join(', ');
  return { id, kind, from: source.type, name: source.name, text: clip(said ? `${said}: ${text}` : text, maxChars) };
}

/**
 * What bears on a message, most needed first: corrections, then each procedure with the schemas that it uses, then the
 * rest by rank. If the message is about a system whose schemas are known, the others follow, as it may need them too.
 */
export async function candidatesFor(
  engine: MemoryEngine,
  learner: Learner,
  { query, planes, topics, tokens }: { query: string; planes: string[]; topics: MemoryScope[]; tokens: number },
): Promise<Candidate[]> {
  const ranked = await engine.recall(learner.tenant, {
    query,
    planes,
    scopes: [...scopesOf(learner), ...topics],
    limit: RECALLED,
  });
  const ofKind = (kind: Memory['kind']) => ranked.filter((memory) => memory.kind === kind).slice(0, AT_MOST[kind]);
  const procedures = ofKind('procedure');
  const concernsSchemas = ranked.some(({ provides, dependsOn }) => provides?.length || dependsOn?.length);
  const listed = concernsSchemas
    ? await engine.list(learner.tenant, {
        scope: sharedScope(learner),
        kind: 'schema',
        status: 'active',
        limit: SCHEMAS_LISTED,
      })
    : undefined;
  const schemas = (listed?.items ?? []).filter((schema) =>
    (schema.planes ?? []).every((plane) => planes.includes(plane)),
  );
  const usedBy = ({ dependsOn = [] }: Memory) =>
    schemas.filter(({ provides }) => provides?.some((tag) => dependsOn.includes(tag)));
  const rest = new Set([...ofKind('fact'), ...ofKind('schema'), ...ofKind('friction')]);

  const ordered = [
    ...ofKind('correction'),
    ...procedures.flatMap((procedure) => [procedure, ...usedBy(procedure)]),
    ...ranked.filter((memory) => rest.has(memory)),
    ...schemas.sort((a, b) => (b.usage?.helped ?? 0) - (a.usage?.helped ?? 0)),
  ];
  // No one memory may take more than about half of the budget.
  return [...new Map(ordered.map((memory) => [memory.id, memory])).values()].map((memory) =>
    candidateOf(memory, tokens * 1.5),
  );
}

const TOKENS_PER_HEADING = 10;

export function withinBudget(candidates: Candidate[], tokens: number): Candidate[] {
  let left = tokens;
  return candidates.filter(({ text }) => {
    const cost = tokensIn(text) + TOKENS_PER_HEADING;
    if (cost > left) return false;
    left -= cost;
    return true;
  });
}
