import type { Page } from '../../../core/types/resources.ts';
import { type Database, type TenantScope, toPage } from '../../../store/database.ts';
import type { DocumentFilter } from '../port.ts';
import type { DocumentRecord, DocumentRef, DocumentSummary } from '../schema.ts';
import { PUBLIC_PLANE } from '../schema.ts';

/** The stored documents that one reader may see. The database leaves out the rest. */
export interface VersionReader {
  /** Null for staff, who have every plane. */
  planes: readonly string[] | null;
  /** A reference with no version means the latest. */
  read(refs: { key: string; version?: number }[]): Promise<DocumentRecord[]>;
  existing(refs: DocumentRef[]): Promise<DocumentRef[]>;
  find(filter: DocumentFilter): Promise<Page<DocumentSummary>>;
}

type Rows = Promise<{ item: unknown }[]>;

export function tenantVersions(scope: TenantScope, planes: VersionReader['planes']): VersionReader {
  return versionsIn(
    planes,
    (refs, whole) =>
      scope.query('select bridle.read_documents($1, $2, $3::text::jsonb, $4) as item', [planes, refs, whole]),
    (filter) => scope.query('select bridle.find_documents($1, $2, $3::text::jsonb) as item', [planes, filter]),
  );
}

/** The public editions of all tenants, through the functions that the public role may call. */
export function publicVersions(database: Database): VersionReader {
  return versionsIn(
    [PUBLIC_PLANE],
    (refs, whole) => database.query('select bridle.public_read($1::text::jsonb, $2) as item', [refs, whole]),
    (filter) => database.query('select bridle.public_find($1::text::jsonb) as item', [filter]),
  );
}

function versionsIn(
  planes: VersionReader['planes'],
  read: (refs: string, whole: boolean) => Rows,
  find: (filter: string) => Rows,
): VersionReader {
  const versions = async <Item>(refs: object[], whole: boolean) =>
    refs.length === 0 ? [] : itemsOf<Item>(await read(JSON.stringify(refs), whole));
  return {
    planes,
    read: (refs) => versions(refs, true),
    existing: (refs) => versions(refs, false),
    async find({ limit, ...filter }) {
      const rows = await find(JSON.stringify({ ...filter, limit: filter.query ? limit : limit + 1 }));
      return toPage(
        itemsOf<DocumentSummary & { cursor: string }>(rows),
        limit,
        ({ cursor }) => cursor,
        ({ key, version, kind, plane, title, about, writtenAt, excerpt }) => {
          return { key, version, kind, plane, title, about, writtenAt, excerpt };
        },
      );
    },
  };
}

function itemsOf<Item>(rows: Awaited<Rows>): Item[] {
  return rows.map(({ item }) => {
    const stored = item as Item & { writtenAt: string };
    return { ...stored, writtenAt: new Date(stored.writtenAt).toISOString() };
  });
}
