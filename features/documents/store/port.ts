import type { SessionInfo } from '../../../activities/context.ts';
import { sessionSource } from '../../../core/rules/session-document.ts';
import type { Source } from '../../../core/types/documents.ts';
import { privateValuesIn } from '../../../privacy/marks.ts';
import type { PrivateValue } from '../../../privacy/schema.ts';
import type { TenantScope } from '../../../store/database.ts';
import type { Store } from '../../../store/index.ts';
import { type Journal, LATEST } from '../../../store/journal.ts';
import { digestOf } from '../../../values/digest.ts';
import { BridleError } from '../../../values/errors.ts';
import { describeChange, type Origin } from '../change.ts';
import { documentsBehind } from '../evidence.ts';
import type { DocumentPort } from '../port.ts';
import { withPrivate, wordsOfDocument } from '../private.ts';
import { checkVersion } from '../publishing.ts';
import { type DocumentEdit, documentEdit } from '../requests.ts';
import type { DocumentContent, DocumentRecord } from '../schema.ts';
import { TENANT_PLANE } from '../schema.ts';
import { marking } from './marking.ts';
import { readerOf } from './reader.ts';
import { publicVersions, tenantVersions } from './versions.ts';
import { requireVersion, writeDocument } from './writer.ts';

interface Editor {
  sessionId: string;
  actor: string;
  dataPlanes: readonly string[];
}

const invalid = (message: string) => new BridleError('invalid_request', message);

/** A partner reads what all tenants have published, and nothing of this one's. */
export function portOfSession(
  store: Store,
  known: SessionInfo['known'],
  markPrivate: (value: PrivateValue) => void,
): DocumentPort {
  const own = documentPort(store.scope(known.tenant), store.journal, known, markPrivate);
  return known.audience === 'partner' ? { ...own, ...readerOf(publicVersions(store.database)) } : own;
}

function documentPort(
  scope: TenantScope,
  journal: Journal,
  { sessionId, actor, dataPlanes }: Editor,
  markPrivate: (value: PrivateValue) => void,
): DocumentPort {
  const planes = [...dataPlanes];
  const ref = { tenant: scope.tenant, id: sessionId };
  const everything = tenantVersions(scope, null);

  /** Evidence that is one document is cited as that document too. Of a list, nothing says which entry was meant. */
  async function trace(label: string): Promise<{ sources: Source[]; origins: Origin[] }> {
    const item = await journal.withSession(ref, LATEST, ({ evidence }) => evidence.get(label));
    if (!item) throw invalid(`claims: nothing has the label ${label}`);
    const shown = documentsBehind(item);
    const cited = shown.length === 1 ? await everything.existing(shown) : [];
    // A document may have been narrowed since it was read.
    const readAndLatest = await everything.read(shown.flatMap(({ key, version }) => [{ key, version }, { key }]));
    const origins = readAndLatest.map(({ key, plane }) => ({ name: `content of ${key} (${label})`, plane }));
    return {
      sources: [
        ...cited.map(({ key, version }) => ({ type: 'document', key, version }) as const),
        sessionSource(sessionId, item),
      ],
      origins: origins.length > 0 ? origins : [{ name: `${item.tool ?? item.kind} (${label})`, plane: TENANT_PLANE }],
    };
  }

  async function revise(edit: DocumentEdit, stored: DocumentRecord | undefined) {
    const current = stored && planes.includes(stored.plane) ? stored : undefined;
    requireVersion('baseVersion', edit.key, edit.baseVersion, current?.version);
    const { title = current?.title, kind = current?.kind ?? 'document', plane = current?.plane ?? TENANT_PLANE } = edit;
    if (title === undefined) throw invalid('title: a new document needs one');
    if (!planes.includes(plane)) throw invalid(`plane: this session has only ${planes.join(', ') || 'none'}`);
    if (stored && !current) throw invalid('key: this session cannot use it; choose another');

    const kept = new Map(current?.claims.map(({ text, sources }) => [text, sources]));
    const traces = new Map<string, Awaited<ReturnType<typeof trace>>>();
    for (const label of new Set(edit.claims.flatMap(({ evidence }) => evidence))) traces.set(label, await trace(label));
    const claims = edit.claims.map(({ text, evidence }) => ({
      text,
      sources: kept.get(text) ?? [...new Set(evidence)].flatMap((label) => traces.get(label)?.sources ?? []),
    }));
    const about = edit.about ?? (kind === current?.kind ? current.about : null);
    const content: DocumentContent = { kind, plane, title, about, claims, author: { actor, sessionId } };
    checkVersion(content, current, false);
    const marked = await journal.withSession(ref, LATEST, ({ masks }) =>
      wordsOfDocument(content).flatMap((text) => privateValuesIn(masks.dictionary, text)),
    );
    return {
      content: withPrivate(content, current, marked),
      origins: [...traces.values()].flatMap(({ origins }) => origins),
    };
  }

  return {
    ...readerOf(marking(tenantVersions(scope, planes), markPrivate)),
    async preview(asked) {
      const edit = documentEdit.parse(asked);
      const [stored] = await everything.read([{ key: edit.key }]);
      const { content, origins } = await revise(edit, stored);
      return describeChange(edit.key, stored, content, origins);
    },
    async edit(asked, idempotencyKey) {
      const edit = documentEdit.parse(asked);
      const request = { key: digestOf([idempotencyKey, edit.key]), digest: digestOf(edit) };
      const next = async (stored: DocumentRecord | undefined) => (await revise(edit, stored)).content;
      const { key, version, plane } = await writeDocument(scope, edit.key, request, next);
      return { key, version, plane };
    },
  };
}
