// What the rest of Bridle knows of memory. It is `services.memory`.

import type { MemoryKind, MemorySource } from '../core/types/memory.ts';
import type { ProcedureStep } from '../core/types/procedures.ts';
import type { Page } from '../core/types/resources.ts';
import type { PrivateValue } from '../privacy/schema.ts';
import type {
  Consolidation,
  MemoryClass,
  MemoryErasure,
  MemoryStatus,
  MemoryVersion,
  WriteOutcome,
} from '../resources/memory.ts';
import type { Example } from './procedures/examples.ts';

export interface MemoryScope {
  /** Opaque. A memory is recalled only by a request that names its key. */
  key: string;
  /** Whose erasure deletes the memory. Memories of different owners never merge or supersede each other. */
  subjectId?: string;
  actorId?: string;
}

export interface MemoryItem {
  scope: MemoryScope;
  class: MemoryClass;
  kind: MemoryKind;
  text: string;
  /** A shorter form of a schema's text, which `supersede` drops. */
  outline?: string;
  /** An item from `api` is never discarded, and merges only with the very same text. */
  source: MemorySource;
  /** Other text under the same `ref` supersedes the memory, which keeps its id. Without one, the text is the key. */
  ref?: string;
  /** What a procedure has answered. It gains those of every write, and keeps the latest 200. Recall matches on them. */
  tasks?: string[];
  /** For a procedure that can be run: its calls, and the requests that it has answered. It gains those of every write. */
  steps?: ProcedureStep[];
  examples?: Example[];
  /** For such a procedure's shared copy: what decides how much of the examples it takes, and the latest owners' copies. */
  sharing?: { ownCopy: string; vocabulary: string[] };
  copies?: string[];
  /** For a procedure: its shared copy's id. The item is discarded if a person has corrected or retracted that copy. */
  copyOf?: string;
  /** Values that masked models are not shown. The memory keeps each for as long as it holds it. */
  private?: PrivateValue[];
  /** The data planes that a reader must have, all of them. */
  planes?: string[];
  /**
   * When a write, `supersede` or `retract` leaves no active memory of the tenant that provides a tag, every memory
   * that depends on the tag is retracted, in the same transaction.
   */
  provides?: string[];
  dependsOn?: string[];
  /** The conversation or document. Items next to each other in it, in the order of writing, are each other's context. */
  thread?: string;
  speaker?: string;
  /** When it was said, in any form. */
  at?: string;
  /** When a person said it in a session, as an ISO time. Unlike `at` it is no part of the id: the latest is kept. */
  saidAt?: string;
}

export interface Memory extends MemoryItem {
  id: string;
  status: MemoryStatus;
  /** When this text was written. */
  writtenAt: string;
  /** Orders memories by their first write. */
  position: number;
  /** How many versions its history has. */
  versions?: number;
  usage?: { helped: number; misled: number; ignored: number; at: string };
  /** The memories that helped together with this one, each with a strength between 0 and 1. */
  links?: Record<string, number>;
  /** Digests of the texts that a person corrected or retracted. Only the API can write those again. */
  rejected?: string[];
}

export interface Written {
  /** A discarded item has the id that it would have had. */
  id: string;
  /** `merged`: a duplicate brought new tasks, tags or a higher class. `discarded`: it says too little. */
  outcome: WriteOutcome;
}

export interface RecallRequest {
  query: string;
  scopes: MemoryScope[];
  /** The reader's data planes. `'all'` is for staff who manage memory. */
  planes: readonly string[] | 'all';
  kinds?: readonly MemoryKind[];
  /** Which memories of the scopes the reader may see. The others do not affect any score. */
  reaches?(memory: Pick<Memory, 'kind' | 'scope'>): boolean;
  /** The session that asks. Its private values are masked in a query that leaves for a remote service. */
  sessionId?: string;
  /** Further values to mask in it. */
  private?: PrivateValue[];
  limit: number;
  /** Procedures come first, with a `limit` of their own. They score so high that they would leave no room for the rest. */
  proceduresApart?: boolean;
}

export interface Recalled extends Memory {
  /** Comparable within one answer only. */
  score: number;
  why: string;
}

export interface MemoryFilter {
  scope?: MemoryScope;
  subjectId?: string;
  actorId?: string;
  kind?: MemoryKind;
  status?: MemoryStatus;
  /** An actor's id. Leaves only what is in a space, or belongs to that actor. */
  onlyFor?: string;
  limit: number;
  cursor?: string;
}

export interface Feedback {
  /** Identifies the feedback, such as by a turn's id. A key counts once, so a later verdict needs a new key. */
  key: string;
  shown: string[];
  used: string[];
  /** Whether the outcome was validated. Only then do the used memories, and the links between them, grow stronger. */
  helpful: boolean;
  /** A request that the used procedures answered wrongly. They forget having answered it. */
  wrongFor?: { message: string; at: string };
}

/** Who changes a memory, and why. The types `api`, `actor` and `subject` count as a person. */
export interface Cause {
  source: MemorySource;
  reason?: string;
  /** Throws to refuse the change. It is given the memory as the change would find it, however writers race. */
  check?(memory: Memory): void;
}

/** Every call sees all that any process had committed when it began. */
export interface MemoryEngine {
  /** Atomic and idempotent, with a result for each item. One round trip if nothing changes, and none for no items. */
  write(tenant: string, items: MemoryItem[]): Promise<Written[]>;
  /** Best first, and empty if nothing is relevant. One round trip, except to load a large scope. */
  recall(tenant: string, request: RecallRequest): Promise<Recalled[]>;
  /** The places in `texts` of those that bear on the query, best first. Nothing is stored. */
  rankTexts(
    tenant: string,
    request: Pick<RecallRequest, 'query' | 'sessionId' | 'private' | 'limit'> & { texts: readonly string[] },
  ): Promise<number[]>;
  /** Whether the scopes hold any fact or correction, which a search could find. */
  holdsFacts(tenant: string, scopes: MemoryScope[]): Promise<boolean>;
  /** The history is newest first. */
  get(tenant: string, id: string): Promise<(Memory & { history: MemoryVersion[] }) | undefined>;
  /** Oldest first. */
  list(tenant: string, filter: MemoryFilter): Promise<Page<Memory>>;
  /** Ignores ids that are gone. Does nothing, at no cost, if nothing was used. */
  feedback(tenant: string, feedback: Feedback): Promise<void>;
  /**
   * Replaces the text, and the tags if given. The old text goes to the history. Rejects with `not_found`. As with
   * `retract`, a person's change of a learned procedure reaches all of its copies.
   */
  supersede(
    tenant: string,
    id: string,
    change: Cause & Pick<MemoryItem, 'text' | 'private' | 'provides' | 'dependsOn'>,
  ): Promise<Memory>;
  /** Takes a memory out of recall. A later write brings it back, but see `rejected`. Rejects with `not_found`. */
  retract(tenant: string, id: string, cause: Cause): Promise<Memory>;
  /** Deletes the memories of one subject or actor, with their history and links, and says how many there were. */
  erase(tenant: string, owner: MemoryErasure): Promise<number>;
  /** Deletes the memories that may quote one of these sessions. What is shared holds no private value, and stays. */
  eraseLearnedIn(tenant: string, sessionIds: string[]): Promise<number>;
  /** The upkeep that is due, for one tenant or for all. It can be repeated, and run in several processes at once. */
  consolidate(options?: { tenant?: string; now?: Date; signal?: AbortSignal }): Promise<Consolidation>;
}
