// A full database: a few sessions are really run, and their rows are copied in SQL under new ids.
import { ulid } from 'ulid';
import { must } from '../../core/session/state.ts';
import type { Database } from '../../store/database.ts';
import { ask, close, propose, reaches, readPages } from './sessions.ts';
import type { Stage } from './stage.ts';

const DAYS = 30;
const SESSIONS_PER_SUBJECT = 4;
const EVENTS_PER_MEMORY = 20;
const MEMORIES_PER_WRITE = 1000;
const SUBJECT = 'the-original-customer';

/** The column that has the session's id in it. */
const COPIED = {
  sessions: 'id',
  events: 'session_id',
  operational_memory: 'id',
  review_items: 'session_id',
  memory_index: 'id',
  actor_sessions: 'session_id',
  knowledge: 'key',
  ledger: 'id',
};

const WORDS = 'apples leeks lemons carrots plums onions melons beans pears figs limes chard okra'.split(' ');

export const memoryText = (index: number): string =>
  `Supplier ${index} delivers ${WORDS[index % WORDS.length]} to depot ${index % 97}, in crates of ${1 + (index % 40)}.`;

/** One for each ten sessions: six that read, two refunds that were made, one that waits and one dead letter. */
async function runOriginals(stage: Stage): Promise<string[]> {
  const operator = stage.as('operator');
  const options = { subject: { id: SUBJECT } };
  const read = await readPages(operator, 2, options);
  await stage.as('auditor').sessions.replay(read);
  const waiting = await propose(stage, options);
  const { id, digest, sessionId: refunded } = await propose(stage, options);
  await stage.as('reviewer').proposals.decide(id, { decision: 'approve', digest });
  await reaches(operator, refunded, 'idle');
  await close(operator, refunded);
  const failed = await ask(operator, 'fail', options);
  return [...Array<string>(6).fill(read), refunded, refunded, waiting.sessionId, failed.id];
}

/** Keeps the originals' rows of a table, and gives the statement that copies them. */
async function copierOf(database: Database, table: string, key: string, originals: string[]): Promise<string> {
  await database.script(`create table ${table}_originals (original text, like bridle.${table})`);
  await database.query(
    `insert into ${table}_originals select original, stored.*
     from bridle.${table} stored join unnest($1::text[]) original on strpos(stored.${key}, original) > 0`,
    [[...new Set(originals)]],
  );
  const columns = await database.query<{ name: string; type: string }>(
    `select quote_ident(column_name) as name, data_type as type from information_schema.columns
     where table_schema = 'bridle' and table_name = $1 and is_identity = 'NO' and is_generated = 'NEVER'`,
    [table],
  );
  const values = columns.map(({ name, type }) =>
    ['text', 'json'].includes(type)
      ? `replace(replace(${name}::text, copy_of, copy_id), '${SUBJECT}', copy_subject)::${type}`
      : name,
  );
  return `insert into bridle.${table} (${columns.map(({ name }) => name)}) select ${values}
    from json_to_recordset($1::text::json) as copy (copy_of text, copy_id text, copy_subject text),
      lateral (select * from ${table}_originals where original = copy_of offset 0) kept`;
}

export async function createStock(stage: Stage, database: Database) {
  const originals = await runOriginals(stage);
  const copiers: string[] = [];
  for (const [table, key] of Object.entries(COPIED)) copiers.push(await copierOf(database, table, key, originals));
  const [counted] = await database.query<{ events: number }>(
    'select avg(seq)::float8 as events from unnest($1::text[]) id join bridle.sessions using (id)',
    [originals],
  );
  const eventsPerSession = must(counted, 'count').events;
  const began = Date.now() - DAYS * 86_400_000;
  let [sessions, memories] = [0, 0];

  /** Adds sessions, with their spend, and memories, until there are this many events. */
  return async function growTo(events: number): Promise<void> {
    const wanted = Math.ceil(events / eventsPerSession);
    const copies = Array.from({ length: wanted - sessions }, (_, index) => ({
      copy_of: originals[index % originals.length],
      copy_id: ulid(began + Math.floor((index / (wanted - sessions)) * (DAYS - 1) * 86_400_000)),
      copy_subject: `customer-${Math.floor((sessions + index) / SESSIONS_PER_SUBJECT)}`,
    }));
    sessions = wanted;
    await Promise.all(copiers.map((copier) => database.query(copier, [JSON.stringify(copies)])));
    await database.script(`
      insert into bridle.spend (tenant, day, party, usd, tokens, steps, time_ms, held_usd, held_tokens)
      select tenant, current_date - abs(hashtext(id) % ${DAYS}), encode(sha256(subject_id::bytea), 'hex'), 0, 0, 3, 0, 0, 0
      from bridle.sessions where subject_id is not null on conflict do nothing`);
    while (memories < events / EVENTS_PER_MEMORY) {
      const length = Math.min(MEMORIES_PER_WRITE, events / EVENTS_PER_MEMORY - memories);
      const items = Array.from({ length }, () => ({ text: memoryText(memories++) }));
      await stage.as('operator').memories.write({ space: 'suppliers', items });
    }
    // The server does this by itself within a minute.
    await database.script('vacuum analyze');
  };
}
