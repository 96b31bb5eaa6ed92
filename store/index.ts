import type { KeyObject } from 'node:crypto';
import type { Logger } from '../core/logger.ts';
import { must } from '../core/session/state.ts';
import type { SessionAudience } from '../core/types/identity.ts';
import { publicShelf } from '../features/documents/store/versions.ts';
import { projectSessionDocument } from '../features/documents/store/writer.ts';
import { createGradeQueue } from '../features/evals/grade-store.ts';
import { projectSkillOutcomes } from '../features/skills/outcomes.ts';
import { createSkillStore } from '../features/skills/store.ts';
import { createOptOuts, createSmsOutbox } from '../features/telephony/store.ts';
import { createWebhookQueue } from '../features/webhooks/outbound/store.ts';
import { createActors } from './actors.ts';
import { createArchive } from './archive.ts';
import { expireUploads, projectHolds } from './artifacts.ts';
import { followChanges } from './changes.ts';
import { createCustomerTokens } from './customer-tokens.ts';
import { type Database, scopeTo } from './database.ts';
import { createDeltas } from './deltas.ts';
import { eventLogIn } from './event-log.ts';
import { createFollowing } from './following.ts';
import { createJournal } from './journal.ts';
import { openKeyring } from './keyring.ts';
import { getKnowledge, INSTALLATION } from './knowledge.ts';
import { ledgerIn } from './ledger.ts';
import { createManifests } from './manifests.ts';
import { migrate } from './migrations/index.ts';
import { createOutages } from './outages.ts';
import { createOutbox } from './outbox.ts';
import { type Projector, projectLedger } from './projections.ts';
import { createRestores } from './restores.ts';
import { createSignIns } from './sign-ins.ts';
import { createSwitches } from './switches.ts';
import { createTombstones } from './tombstones.ts';
import { createUnendedAttempts } from './unended-attempts.ts';

/** Migrates the database and wraps it. The caller still owns, and closes, the database. */
export async function openStore(
  database: Database,
  signingKey: KeyObject,
  logger: Logger,
  projectors: Projector[] = [],
) {
  await migrate(database);
  const changes = await followChanges(database);
  const manifests = createManifests(database);
  const actors = createActors(database);
  const keyring = await openKeyring(database, signingKey);
  const installationId = await getKnowledge<string>(scopeTo(database, INSTALLATION), 'installation', 'id');
  return {
    /** Tells apart installations that share a Temporal namespace. */
    installationId: must(installationId, 'installation id'),
    scope: (tenant: string) => scopeTo(database, tenant),
    /** Those that have a session which is not closed, in any tenant. */
    async activeAudiences(): Promise<SessionAudience[]> {
      const rows = await database.query<{ audience: SessionAudience }>(
        "select distinct audience from bridle.sessions where status <> 'closed'",
      );
      return rows.map(({ audience }) => audience);
    },
    /** Tier 0: what all tenants have published. */
    publicShelf: publicShelf(database),
    journal: createJournal(eventLogIn(database), changes, manifests, keyring, [
      projectLedger,
      projectSessionDocument,
      projectSkillOutcomes,
      projectHolds,
      ...projectors,
    ]),
    ledger: ledgerIn(database),
    grades: createGradeQueue(database),
    skills: createSkillStore(database, changes, logger),
    switches: createSwitches(database),
    deltas: createDeltas(database, changes, logger),
    following: createFollowing(database, changes),
    actors,
    customerTokens: createCustomerTokens(database, actors),
    signIns: createSignIns(database, actors),
    outbox: createOutbox(database),
    outages: createOutages(database),
    restores: createRestores(database),
    unendedAttempts: createUnendedAttempts(database),
    webhooks: createWebhookQueue(database),
    expireUploads: (cutoff: Date, tenant?: string) => expireUploads(database, cutoff, tenant),
    smsOutbox: createSmsOutbox(database),
    optOuts: createOptOuts(database),
    archive: createArchive(database),
    tombstones: createTombstones(database, changes, keyring, manifests),
    changes,
    manifests,
    keyring,
  };
}

export type Store = Awaited<ReturnType<typeof openStore>>;
