import type { KeyObject } from 'node:crypto';
import type { Logger } from '../core/logger.ts';
import type { Rulebook } from '../core/session/rulebook.ts';
import { must } from '../core/session/state.ts';
import type { SessionAudience } from '../core/types/identity.ts';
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
import type { RulesFile } from './rules.ts';
import { keepRules } from './rules.ts';
import { projectSessionDocument } from './session-documents.ts';
import { createSignIns } from './sign-ins.ts';
import { createSsoSignIns } from './sso-sign-ins.ts';
import { createSwitches } from './switches.ts';
import { createTombstones } from './tombstones.ts';
import { createUnendedAttempts } from './unended-attempts.ts';

/** Migrates the database and wraps it. The caller still owns, and closes, the database. */
export async function openStore(
  database: Database,
  signingKey: KeyObject,
  logger: Logger,
  { rulebook, rulesFile }: { rulebook: Rulebook; rulesFile: RulesFile },
  projectors: Projector[] = [],
) {
  await migrate(database);
  const changes = await followChanges(database);
  const manifests = createManifests(database);
  const actors = createActors(database);
  const keyring = await openKeyring(database, signingKey);
  const installationId = await getKnowledge<string>(scopeTo(database, INSTALLATION), 'installation', 'id');
  await keepRules(scopeTo(database, INSTALLATION), rulesFile, keyring);
  return {
    /** For what spans tenants. All else goes through `scope`. */
    database,
    rulebook,
    logger,
    /** Tells apart installations that share a Temporal namespace. */
    installationId: must(installationId, 'installation id'),
    scope: (tenant: string) => scopeTo(database, tenant),
    /** The audiences that have a session which is not closed, in any tenant. */
    async activeAudiences(): Promise<SessionAudience[]> {
      const rows = await database.query<{ audience: SessionAudience }>(
        "select distinct audience from bridle.sessions where status <> 'closed'",
      );
      return rows.map(({ audience }) => audience);
    },

    journal: createJournal({
      log: eventLogIn(database),
      changes,
      manifests,
      keyring,
      rulebook,
      rulesId: rulesFile.id,
      projectors: [projectLedger, projectSessionDocument, projectHolds, ...projectors],
    }),
    ledger: ledgerIn(database),

    switches: createSwitches(database),
    deltas: createDeltas(database, changes, logger),
    following: createFollowing(database, changes),
    actors,
    customerTokens: createCustomerTokens(database, actors),
    signIns: createSignIns(database, actors),
    ssoSignIns: createSsoSignIns(database),
    outbox: createOutbox(database),
    outages: createOutages(database),
    restores: createRestores(database),
    unendedAttempts: createUnendedAttempts(database),

    expireUploads: (cutoff: Date, tenant?: string) => expireUploads(database, cutoff, tenant),

    archive: createArchive(database),
    tombstones: createTombstones(database, changes, keyring, { rulebook, manifests }),
    changes,
    manifests,
    keyring,
  };
}

export type Store = Awaited<ReturnType<typeof openStore>>;
