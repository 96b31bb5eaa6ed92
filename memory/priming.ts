import { tokensIn } from '../core/prompt/compaction.ts';
import type { Manifest } from '../core/session/manifest.ts';
import type { PrimedMemory } from '../core/types/memory.ts';
import type { Moment } from '../core/types/moment.ts';
import type { Finding } from '../privacy/finding.ts';
import { clipOutside, heldIn, matcherOf } from '../privacy/lasting-text.ts';
import type { Matcher } from '../privacy/matcher.ts';
import type { Memory, MemoryEngine, MemoryScope } from './engine.ts';
import { type Certainty, sureOf } from './procedures/certainty.ts';
import { offersOf } from './procedures/offers.ts';
import { saidOf, withLatest } from './said.ts';
import { type Learner, privateScope, reachOf, sharedScope } from './scopes.ts';
import { isTelling, wordsOf } from './terms.ts';

export type Candidate = Omit<PrimedMemory, 'label'>;

const RECALLED = 24;
const PROCEDURES_SHOWN = 3;
const AT_MOST: Partial<Record<Memory['kind'], number>> = { correction: 4, friction: 2, fact: 6 };
const SCHEMAS_LISTED = 100;
const SCHEMAS_IN_FULL = 2;
/** Advice that scores under this share of the best one's is seldom the right one, and is paid for in every call. */
const CONTENDER = 0.6;

/** Where a text has values that masking hides, those in `known` among them. */
export type FindPrivate = (text: string, known: Matcher[]) => Promise<Finding[]>;

/** A memory as a model is shown it: what it is, who said it and when, and its text. */
export async function candidateOf(
  memory: Memory,
  maxChars: number,
  findPrivate: FindPrivate,
  now: Moment,
): Promise<Candidate> {
  const { id, kind, source, speaker, at } = memory;
  const said = [speaker, at].filter(Boolean).join(', ');
  const whole = said ? `${said}: ${memory.text}` : memory.text;
  // If the search fails, no place is known to be safe to cut at.
  const places =
    whole.length > maxChars
      ? await findPrivate(whole, [matcherOf(memory.private)]).catch(() => [{ start: 0, end: whole.length }])
      : [];
  const text = clipOutside(whole, maxChars, places);
  return {
    id,
    kind,
    from: source.type,
    name: source.name,
    said: saidOf(memory, now),
    text,
    private: heldIn([text], memory.private),
  };
}

export interface PrimingRequest {
  query: string;
  sessionId: string;
  findPrivate: FindPrivate;
  planes: string[];
  topics: MemoryScope[];
  tokens: number;
  now: Moment;
  /** The text that the session has been shown of each memory. */
  shown: ReadonlyMap<string, string>;
  manifest: Manifest;
  /** Set if the harness may run a procedure without asking the model. */
  certainty?: Certainty;
}

/**
 * What bears on a message and has not been shown, most needed first: corrections, the closest procedures, the closest
 * schemas, the rest by rank, and then every other schema in outline. With a procedure that the harness is sure of,
 * the model has no call to work out, and so gets only corrections and facts.
 */
export async function candidatesFor(
  engine: MemoryEngine,
  learner: Learner,
  { query, sessionId, findPrivate, planes, topics, tokens, now, shown, manifest, certainty }: PrimingRequest,
): Promise<Candidate[]> {
  const { scopes, reaches } = reachOf(learner);
  const [ranked, known] = await Promise.all([
    engine.recall(learner.tenant, {
      query,
      sessionId,
      planes,
      scopes: [...scopes, ...topics],
      reaches,
      limit: RECALLED,
      proceduresApart: true,
    }),
    schemasOf(engine, learner, planes),
  ]);
  const isFirst = (memory: Memory) => ranked.find(({ text }) => text === memory.text) === memory;
  const ofKind = (kind: Memory['kind']) =>
    ranked.filter((memory) => memory.kind === kind && isFirst(memory)).slice(0, AT_MOST[kind]);
  const about = { query, manifest, reader: privateScope(learner).key };
  const sure = certainty && sureOf(ranked, about, certainty);
  const advice = ranked
    .filter((memory) => memory.kind === 'procedure' && !memory.steps)
    .filter((procedure) => procedure.source.type !== 'harness' || hasAnswered(procedure, query))
    .filter(({ score }, _, [best]) => score >= (best?.score ?? 0) * CONTENDER);
  const offers = sure ? [] : offersOf(ranked, about, PROCEDURES_SHOWN);
  // What a team or a person wrote has a place however many were learned.
  const procedures = [...advice.slice(0, 1), ...offers, ...advice.slice(1)].slice(0, PROCEDURES_SHOWN);
  const usedBy = ({ dependsOn = [] }: Memory) =>
    known.filter(({ provides }) => provides?.some((tag) => dependsOn.includes(tag)));
  const schemas = distinct([...procedures.flatMap(usedBy), ...ofKind('schema')]);
  const rest = new Set([...ofKind('fact'), ...ofKind('friction')]);
  const inOutline = (memory: Memory) => ({ ...memory, text: memory.outline ?? memory.text });

  const ordered = distinct([
    ...withLatest(ofKind('correction'), ranked),
    ...procedures,
    ...schemas.slice(0, SCHEMAS_IN_FULL),
    ...withLatest(
      ranked.filter((memory) => rest.has(memory)),
      ranked,
    ),
    ...[...schemas, ...known].filter(({ id, text }) => shown.get(id) !== text).map(inOutline),
  ]).filter(({ kind }) => !sure || kind === 'correction' || kind === 'fact');
  const candidates = await Promise.all(
    // No one memory may take more than about half of the budget.
    ordered.map(
      (memory) =>
        offers.find(({ id }) => id === memory.id)?.offer ?? candidateOf(memory, tokens * 1.5, findPrivate, now),
    ),
  );
  return [sure, ...candidates].flatMap((each) => (each && shown.get(each.id) !== each.text ? each : []));
}

/**
 * A bare order of calls does not say what it is for, so a model cannot tell that it does not fit. It is shown only for
 * a request that has mostly the words of one that it answered.
 */
function hasAnswered({ tasks = [] }: Memory, query: string): boolean {
  const termsOf = (text: string) =>
    wordsOf(text)
      .filter((word) => isTelling(word) && !/\d/.test(word.term) && word.term.length > 1)
      .map(({ term }) => term);
  const asked = new Set(termsOf(query));
  return tasks.some((task) => new Set(termsOf(task).filter((term) => asked.has(term))).size > asked.size / 2);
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
const TOKENS_PER_TIME = 18;

const costOf = (candidates: Candidate[]) =>
  candidates.reduce(
    (sum, { text, said }) => sum + tokensIn(text) + TOKENS_PER_HEADING + (said ? TOKENS_PER_TIME : 0),
    0,
  );

function fitting(candidates: Candidate[], tokens: number): Candidate[] {
  let left = tokens;
  return candidates.filter((candidate) => {
    const cost = costOf([candidate]);
    if (cost > left) return false;
    left -= cost;
    return true;
  });
}

/** A schema that its tool has just read. It has the id under which it is, or would be, remembered. */
export type Schema = Candidate & { outline: string };

/**
 * Picks what fits in `tokens`. If all `schemas` fit, at least in outline, they come first in a fixed order that prompt
 * caches can reuse. Room left after the recalled memories goes to showing schemas in full, recalled ones first.
 */
export function withinBudget(
  recalled: Candidate[],
  schemas: Schema[],
  shown: PrimingRequest['shown'],
  tokens: number,
): Candidate[] {
  const unseen = schemas.filter(({ id, text }) => shown.get(id) !== text);
  const outlines = unseen.map((schema) => ({ ...schema, text: schema.outline }));
  if (costOf(outlines) > tokens) return fitting(recalled, tokens);
  const live = new Set(schemas.map(({ id }) => id));
  const others = fitting(
    recalled.filter(({ id }) => !live.has(id)),
    tokens - costOf(outlines),
  );
  const ranks = new Map(recalled.map(({ id }, index) => [id, index]));
  const rankOf = ({ id }: Schema) => ranks.get(id) ?? recalled.length;
  let spare = tokens - costOf([...outlines, ...others]);
  const inFull = new Set<Schema>();
  for (const schema of unseen.toSorted((one, other) => rankOf(one) - rankOf(other))) {
    const more = tokensIn(schema.text) - tokensIn(schema.outline);
    if (more > spare) continue;
    spare -= more;
    inFull.add(schema);
  }
  const forms = unseen.map((schema) => {
    const { outline, ...candidate } = schema;
    return inFull.has(schema) ? candidate : { ...candidate, text: outline };
  });
  return [...forms.filter(({ id, text }) => shown.get(id) !== text), ...others];
}
