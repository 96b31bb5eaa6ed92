import type { Page } from '../../../core/types/resources.ts';
import { type Database, type TenantScope, toPage } from '../../../store/database.ts';
import type { WebhookDelivery } from '../schema.ts';

/** One attempt's hold on a delivery. It lapses, so that another process takes over from one that died. */
export interface Claim {
  id: string;
  tenant: string;
  endpoint: string;
  sessionId: string;
  seq: number;
  attempts: number;
}

export interface EndpointRef {
  tenant: string;
  endpoint: string;
}

/** The deliveries that are due, for whichever process sends them. This spans tenants. */
export function createWebhookQueue(database: Database) {
  return {
    /** Takes up to `room` for each endpoint, oldest first. */
    claim: (wanted: (EndpointRef & { room: number; holdMs: number })[]) =>
      database.query<Claim>(
        `with due as materialized (
           select d.id, e."holdMs"
           from json_to_recordset($1::text::json) as e (tenant text, endpoint text, room integer, "holdMs" integer),
           lateral (
             select id from bridle.webhook_deliveries
             where tenant = e.tenant and endpoint = e.endpoint and due_at <= now()
             order by due_at, position limit e.room for update skip locked
           ) d
         )
         update bridle.webhook_deliveries d
         set attempts = attempts + 1, due_at = now() + due."holdMs" * interval '1 millisecond'
         from due where d.id = due.id
         returning d.id, tenant, endpoint, session_id as "sessionId", seq, attempts`,
        [JSON.stringify(wanted)],
      ),

    delivered: ({ id }: Claim) => database.query('delete from bridle.webhook_deliveries where id = $1', [id]),

    /** A null `retryInMs` gives up. */
    failed: ({ id, attempts }: Claim, error: string, retryInMs: number | null) =>
      database.query(
        `update bridle.webhook_deliveries set last_error = $3, due_at = now() + $4::integer * interval '1 millisecond'
         where id = $1 and attempts = $2`,
        [id, attempts, error, retryInMs],
      ),

    /** Gives a claim back without counting its attempt. */
    release: ({ id, attempts }: Claim) =>
      database.query(
        'update bridle.webhook_deliveries set attempts = attempts - 1, due_at = now() where id = $1 and attempts = $2',
        [id, attempts],
      ),

    /** Waits a day, as an endpoint that this process lacks may be one that a newer process has. */
    failOrphans: (configured: EndpointRef[]) =>
      database.query(
        `update bridle.webhook_deliveries set due_at = null, last_error = 'endpoint_removed'
         where due_at < now() - interval '1 day' and (tenant, endpoint) not in (
           select tenant, endpoint from json_to_recordset($1::text::json) as e (tenant text, endpoint text)
         )`,
        [JSON.stringify(configured)],
      ),
  };
}

const COLUMNS = `position::text as cursor, id, origin, endpoint, type, session_id as "sessionId", seq, attempts,
  last_error as "lastError", created_at as "createdAt", due_at as "dueAt"`;

type Row = Omit<WebhookDelivery, 'status' | 'createdAt' | 'nextAttemptAt'> & {
  cursor: string;
  createdAt: Date;
  dueAt: Date | null;
};

function viewOf({ cursor: _, createdAt, dueAt, ...row }: Row): WebhookDelivery {
  const status = dueAt ? 'pending' : 'failed';
  return { ...row, status, createdAt: createdAt.toISOString(), nextAttemptAt: dueAt?.toISOString() ?? null };
}

/** Oldest first. */
export async function listWebhookDeliveries(
  scope: TenantScope,
  { limit, cursor = '0', status }: { limit: number; cursor?: string; status?: WebhookDelivery['status'] },
): Promise<Page<WebhookDelivery>> {
  const rows = await scope.query<Row>(
    `select ${COLUMNS} from bridle.webhook_deliveries
     where tenant = $1 and position > $2::text::bigint and ($3::text is null or (due_at is null) = ($3 = 'failed'))
     order by position limit $4`,
    [cursor, status ?? null, limit + 1],
  );
  return toPage(rows, limit, (row) => row.cursor, viewOf);
}

/** Starts a failed delivery's attempts over, and leaves a pending one as it is. */
export async function resendWebhookDelivery(scope: TenantScope, id: string): Promise<WebhookDelivery | undefined> {
  const [row] = await scope.query<Row>(
    `update bridle.webhook_deliveries
     set attempts = case when due_at is null then 0 else attempts end, due_at = coalesce(due_at, now())
     where tenant = $1 and id = $2 returning ${COLUMNS}`,
    [id],
  );
  return row && viewOf(row);
}
