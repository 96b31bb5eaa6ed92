import type { TenantScope } from './database.ts';

export type Domain =
  | 'installation'
  | 'public_key'
  | 'withdrawn_key'
  | 'secret'
  | 'manifest'
  | 'rules'
  | 'rules_signature'
  | 'policy'
  | 'switch'
  | 'budget'
  | 'broker'
  | 'opt_out';

/** The tenant of rows that belong to the whole installation. */
export const INSTALLATION = '';

/** For content that its key determines, so a second write changes nothing. */
export async function putKnowledge(scope: TenantScope, domain: Domain, key: string, content: unknown): Promise<void> {
  await scope.query(
    `insert into bridle.knowledge (tenant, domain, key, content) values ($1, $2, $3, $4::text::json)
     on conflict do nothing`,
    [domain, key, JSON.stringify(content)],
  );
}

export async function getKnowledge<Content>(scope: TenantScope, domain: Domain, key: string) {
  const [row] = await scope.query<{ content: Content }>(
    'select content from bridle.knowledge where tenant = $1 and domain = $2 and key = $3 order by version desc limit 1',
    [domain, key],
  );
  return row?.content;
}

/** Adds the key's next version. Earlier ones are kept. */
export async function addVersion(scope: TenantScope, domain: Domain, key: string, content: unknown): Promise<void> {
  for (let added: unknown[] = []; added.length === 0; ) {
    added = await scope.query(
      `insert into bridle.knowledge (tenant, domain, key, version, content)
       select $1, $2, $3, coalesce(max(version), 0) + 1, $4::text::json from bridle.knowledge
       where tenant = $1 and domain = $2 and key = $3
       on conflict do nothing returning version`,
      [domain, key, JSON.stringify(content)],
    );
  }
}

/** For content of which no earlier version may be kept. */
export async function replaceKnowledge(
  scope: TenantScope,
  domain: Domain,
  key: string,
  content: unknown,
): Promise<void> {
  await scope.query(
    `insert into bridle.knowledge (tenant, domain, key, content) values ($1, $2, $3, $4::text::json)
     on conflict (tenant, domain, key, version) do update set content = excluded.content`,
    [domain, key, JSON.stringify(content)],
  );
}

export async function removeKnowledge(scope: TenantScope, domain: Domain, key: string): Promise<void> {
  await scope.query('delete from bridle.knowledge where tenant = $1 and domain = $2 and key = $3', [domain, key]);
}
