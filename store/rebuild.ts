// Recreates the projections from the tables of record.

import type { Rulebook } from '../core/session/rulebook.ts';
import { must } from '../core/session/state.ts';
import { partyOf } from '../core/types/budget.ts';
import type { SessionRef } from '../core/types/identity.ts';
import { summaryOf } from '../resources/views.ts';
import { BridleError } from '../values/errors.ts';
import { messageOf } from '../values/text.ts';
import { type Database, scopeTo } from './database.ts';
import type { Folding } from './derive.ts';
import { foldCommits, spendOf } from './derive.ts';
import { readEvents, reviewItemRow, sessionRow } from './event-log.ts';
import { createManifests } from './manifests.ts';
import { type Insert, type Projector, type ReviewItem, reviewItemsChangedBy } from './projections.ts';

export const PROJECTIONS = [
  'sessions',
  'review_items',
  'ledger',
  'spend',
  'actor_sessions',
  'skill_outcomes',
  'document_index',
  'memory_index',
] as const;

const PAGE = 200;

type Rows = Record<string, Insert['row'][]>;

export interface Derivers {
  rulebook: Rulebook;
  projectors: Projector[];
  /** Of a memory's stored content. */
  indexRowOf(content: string): Insert['row'];
}

/** The new rows are staged, and replace the old in one transaction, so a rebuild that fails changes nothing. */
export async function rebuildProjections(database: Database, { rulebook, projectors, indexRowOf }: Derivers) {
  await requireWholeLogs(database);
  await database.script(`
    drop table if exists bridle.rebuilt;
    create unlogged table bridle.rebuilt (position bigint generated always as identity, target text, item json)`);
  const stage = (inserts: Insert[]) =>
    database.query(
      `insert into bridle.rebuilt (target, item)
       select "table", "row" from json_to_recordset($1::text::json) as given ("table" text, "row" json)`,
      [JSON.stringify(inserts)],
    );
  try {
    const folding = { rulebook, manifests: createManifests(database) };
    const sessions = `select tenant, session_id as id from bridle.events
      where seq = 1 and session_id > $1 order by session_id limit ${PAGE}`;
    for await (const page of pages<SessionRef>(database, sessions, ({ id }) => [id], [''])) {
      const inserts: Insert[][] = [];
      for (const ref of page) inserts.push(await insertsOf(database, folding, projectors, ref));
      await stage(inserts.flat());
    }
    const memories = `select tenant, id, content from bridle.operational_memory
      where kind = 'memory' and (tenant, kind, id) > ($1, 'memory', $2) order by tenant, kind, id limit ${PAGE}`;
    for await (const page of pages<SessionRef & { content: string }>(
      database,
      memories,
      ({ tenant, id }) => [tenant, id],
      ['', ''],
    )) {
      await stage(
        page.map(({ tenant, content }) => ({ table: 'memory_index', row: { ...indexRowOf(content), tenant } })),
      );
    }
    await database.script(REPLACE);
  } finally {
    await database.script('drop table bridle.rebuilt');
  }
  const counts = PROJECTIONS.map((table) => `(select count(*) from bridle.${table})::float8 as ${table}`);
  return must((await database.query<Record<string, number>>(`select ${counts.join()}`))[0], 'counts');
}

/** Refuses to rebuild if a log is cut short. The index may be the only sign of that, and a rebuild would erase it. */
async function requireWholeLogs(database: Database): Promise<void> {
  const [cut] = await database.query<{ id: string; seq: number }>(
    `select id, s.seq from bridle.sessions s, lateral (
       select min(seq) as first, max(seq) as last from bridle.events where tenant = s.tenant and session_id = s.id
     ) log where first is distinct from 1 or last < s.seq order by id limit 1`,
  );
  if (!cut) return;
  throw new BridleError(
    'setup_failed',
    `Nothing was changed, as session ${cut.id} is damaged: the index knows of ${cut.seq} events, and the log has lost some. ` +
      'Restore them or, if it is the index that is wrong, delete its row from bridle.sessions',
  );
}

async function* pages<Row>(database: Database, sql: string, cursorOf: (row: Row) => string[], start: string[]) {
  for (let cursor: string[] | undefined = start; cursor; ) {
    const rows: Row[] = await database.query<Row>(sql, cursor);
    yield rows;
    const last = rows[PAGE - 1];
    cursor = last && cursorOf(last);
  }
}

async function insertsOf(
  database: Database,
  folding: Folding,
  projectors: Projector[],
  ref: SessionRef,
): Promise<Insert[]> {
  const { spend = [], ...rows } = await rowsOf(database, folding, projectors, ref).catch((error) => {
    throw new BridleError('setup_failed', `Nothing was changed, as session ${ref.id} is damaged: ${messageOf(error)}`);
  });
  const subjectId = rows.sessions?.[0]?.subject_id;
  const ofTenant = spend.filter(({ party }) => party === partyOf());
  const ofSubject = typeof subjectId === 'string' ? ofTenant.map((row) => ({ ...row, party: partyOf(subjectId) })) : [];
  return Object.entries({ ...rows, spend: [...spend, ...ofSubject] }).flatMap(([table, each]) =>
    each.map((row) => ({ table, row: { ...row, tenant: ref.tenant } })),
  );
}

async function rowsOf(database: Database, folding: Folding, projectors: Projector[], ref: SessionRef): Promise<Rows> {
  const scope = scopeTo(database, ref.tenant);
  const events = (await readEvents(scope, ref.id, 0)).map(({ event }) => event);
  if (events.at(-1)?.type === 'agent.session.erased') {
    const [kept] = await scope.query<{ content: string }>(
      "select content from bridle.operational_memory where tenant = $1 and kind = 'remains' and id = $2",
      [ref.id],
    );
    return JSON.parse(must(kept, 'rows that its erasure kept').content);
  }
  const inserts: Insert[] = [];
  const items = new Map<string, ReviewItem>();
  const session = await foldCommits(folding, ref, events, (state, commit) => {
    for (const each of reviewItemsChangedBy(state, commit)) items.set(each.item.id, structuredClone(each));
    inserts.push(...commit.flatMap((event) => projectors.flatMap((project) => project(state, event))));
  });
  const projected = (wanted: string) => inserts.flatMap(({ table, row }) => (table === wanted ? [row] : []));
  const summary = summaryOf(session);
  return {
    sessions: [{ ...sessionRow(summary, session.seq, session.identity.uniqueKey), summary, erased: false }],
    review_items: [...items.values()].map((each) => ({ ...reviewItemRow(each), item: each.item, session_id: ref.id })),
    ledger: projected('ledger'),
    actor_sessions: projected('actor_sessions'),
    skill_outcomes: projected('skill_outcomes'),
    spend: spendOf(session),
  };
}

const staged = (table: string) =>
  `(select position as staged_at, item as staged from bridle.rebuilt where target = '${table}') rebuilt,
   json_populate_record(null::bridle.${table}, staged) r`;

const REVIEW_ITEM = 'id, tenant, session_id, kind, status, tool, item';
const MEMORY = 'scope, in_space, position, kind, status, subject_id, actor_id, provides, depends_on, due_at';

// What an embedding model or an AWM server answered is kept where the index still has it, and else asked for again.
const REPLACE = `
  truncate bridle.sessions, bridle.review_items, bridle.ledger, bridle.spend, bridle.actor_sessions, bridle.document_index;
  truncate bridle.skill_outcomes;
  insert into bridle.skill_outcomes select r.* from ${staged('skill_outcomes')};
  insert into bridle.sessions select r.* from ${staged('sessions')};
  insert into bridle.ledger select r.* from ${staged('ledger')} order by staged_at on conflict do nothing;
  insert into bridle.review_items (${REVIEW_ITEM})
  select ${REVIEW_ITEM} from ${staged('review_items')} order by item->>'createdAt', staged_at;
  insert into bridle.actor_sessions select r.* from ${staged('actor_sessions')} where not exists (
    select from bridle.operational_memory where tenant = r.tenant and kind = 'unlisted' and id = r.session_id
  );
  insert into bridle.rebuilt (target, item)
  select 'spend', (move || jsonb_build_object('tenant', tenant))::json
  from (select tenant, content from bridle.operational_memory where kind = 'charge' offset 0) charges,
    jsonb_array_elements(content::jsonb) move;
  insert into bridle.spend
  select tenant, day, party, sum(usd), sum(tokens), sum(steps), sum(time_ms), sum(held_usd), sum(held_tokens),
    max(held_until)
  from ${staged('spend')} group by tenant, day, party;

  update bridle.memory_index indexed set status = 'erased', due_at = now(), synced_with = ''
  where status <> 'erased' and not exists (
    select from bridle.operational_memory where tenant = indexed.tenant and kind = 'memory' and id = indexed.id
  );
  insert into bridle.memory_index (tenant, id, ${MEMORY}) select tenant, id, ${MEMORY} from ${staged('memory_index')}
  on conflict (tenant, id) do update set (${MEMORY}) = (${MEMORY.replace(/\w+/g, 'excluded.$&')});

  create temporary table latest_documents (like bridle.knowledge) on commit drop;
  create trigger index_document after insert on latest_documents for each row execute function bridle.index_document();
  insert into latest_documents select * from (
    select distinct on (tenant, key) * from bridle.knowledge where domain = 'document' order by tenant, key, version desc
  ) latest order by created_at;
`;
