import { tokensIn } from '../core/compaction.ts';
import type { PrimedMemory } from '../core/events.ts';
import { clip } from '../core/text.ts';
import type { Memory, MemoryEngine, MemoryScope } from './engine.ts';
import { type Learner, scopesOf, sharedScope } from './scopes.ts';

export type Candidate = Omit<PrimedMemory, 'label'>;

const RECALLED = 24;
const AT_MOST: Partial<Record<Memory['kind'], number>> = { procedure: 3, correction: 4, friction: 2, fact: 6 };
const SCHEMAS_LISTED = 100;
const SCHEMAS_IN_FULL = 2;
/** A procedure that scores under this share of the best one's is seldom the right one, and is paid for in every call. */
const CONTENDER = 0.6;

/** A memory as a model is shown it: what it is, who said it, and its text. */
export function candidateOf({ id, kind, text, source, speaker, at }: Memory, maxChars: number): Candidate {
  const said = [speaker, at].filter(Boolean).join(', ');
  return { id, kind, from: source.type, name: source.name, text: clip(said ? `${said}: ${text}` : text, maxChars) };
}

export interface PrimingRequest {
  query: string;
  planes: string[];
  topics: MemoryScope[];
  tokens: number;
  /** Small talk needs no schemas. Any other message may need one with which it shares no word. */
  isSmallTalk: boolean;
  /** The text that the session has been shown of each memory. */
  shown: ReadonlyMap<string, string>;
}

/**
 * What bears on a message and has not been shown, most needed first: corrections, the closest procedures, the closest
 * schemas, the rest by rank, and then every other schema in outline.
 */
export async function candidatesFor(
  engine: MemoryEngine,
  learner: Learner,
  { query, planes, topics, tokens, isSmallTalk, shown }: PrimingRequest,
): Promise<Candidate[]> {
  const [ranked, known] = await Promise.all([
    engine.recall(learner.tenant, { query, planes, scopes: [...scopesOf(learner), ...topics], limit: RECALLED }),
    isSmallTalk ? [] : schemasOf(engine, learner, planes),
  ]);
  // A procedure is known both privately and, with less of its tasks, to all.
  const isFirst = (memory: Memory) => ranked.find(({ text }) => text === memory.text) === memory;
  const ofKind = (kind: Memory['kind']) =>
    ranked.filter((memory) => memory.kind === kind && isFirst(memory)).slice(0, AT_MOST[kind]);
  const procedures = ofKind('procedure').filter(({ score }, _, [best]) => score >= (best?.score ?? 0) * CONTENDER);
  const usedBy = ({ dependsOn = [] }: Memory) =>
    known.filter(({ provides }) => provides?.some((tag) => dependsOn.includes(tag)));
  const schemas = distinct([...procedures.flatMap(usedBy), ...ofKind('schema')]);
  const rest = new Set([...ofKind('fact'), ...ofKind('friction')]);
  const inOutline = (memory: Memory) => ({ ...memory, text: memory.outline ?? memory.text });

  const ordered = distinct([
    ...ofKind('correction'),
    ...procedures,
    ...schemas.slice(0, SCHEMAS_IN_FULL),
    ...ranked.filter((memory) => rest.has(memory)),
    ...[...schemas, ...known].filter(({ id, text }) => shown.get(id) !== text).map(inOutline),
  ]);
  // No one memory may take more than about half of the budget.
  return ordered.map((memory) => candidateOf(memory, tokens * 1.5)).filter(({ id, text }) => shown.get(id) !== text);
}

/** Those that have helped most come first. */
async function schemasOf(engine: MemoryEngine, learner: Learner, planes: string[]): Promise<Memory[]> {
  const filter = { scope: sharedScope(learner), kind: 'schema', status: 'active', limit: SCHEMAS_LISTED } as const;
  const { items } = await engine.list(learner.tenant, filter);
  return items
    .filter((schema) => (schema.planes ?? []).every((plane) => planes.includes(plane)))
    .sort((a, b) => (b.usage?.helped ?? 0) - (a.usage?.helped ?? 0));
}

function distinct(memories: Memory[]): Memory[] {
  return memories.filter(({ id }, index) => memories.findIndex((other) => other.id === id) === index);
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
