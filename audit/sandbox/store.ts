// The store as a sandboxed session has it. Only what it spends on models reaches the database.
import { createHmac, generateKeyPairSync, randomBytes, randomUUID } from 'node:crypto';
import type { SessionEvent } from '../../core/events/index.ts';
import type { LedgerEntry } from '../../core/session/ledger.ts';
import type { Manifest } from '../../core/session/manifest.ts';
import { must } from '../../core/session/state.ts';
import { partyOf } from '../../core/types/budget.ts';
import type { Watcher } from '../../store/changes.ts';
import type { EventLog } from '../../store/event-log.ts';
import type { Store } from '../../store/index.ts';
import { createJournal } from '../../store/journal.ts';
import type { Keyring } from '../../store/keyring.ts';
import { projectLedger } from '../../store/projections.ts';
import { chargeSpend } from '../../store/spend.ts';

/** Only this keyring accepts its signatures, so no sandboxed approval can pass for a real one. */
function throwawayKeyring(): Keyring {
  const key = randomBytes(32);
  const sign = (statement: string) => `sandbox.${createHmac('sha256', key).update(statement).digest('base64url')}`;
  return {
    publicKey: '',
    agentKey: generateKeyPairSync('ed25519').privateKey,
    sign,
    verify: async (statement, signature) => signature === sign(statement),
  };
}

/** All that a sandboxed session is, as JSON. */
export interface SandboxRecord {
  events: SessionEvent[];
  manifests: Record<string, Manifest>;
  ledger: LedgerEntry[];
}

/** The store adds to `record`. */
export function sandboxStore(
  real: Store,
  tenant: string,
  { events, manifests: known, ledger: entries }: SandboxRecord,
): Store {
  const watchers = new Set<Watcher>();
  const holder = randomUUID();

  const log: EventLog = {
    read: async (_, after) => events.slice(after).map((event) => ({ event, salt: null, bodyChars: 0 })),
    async write({ sealed, spend, inserts }) {
      // Only the tenant is charged: a subject's cap is for the subject's own requests.
      const ofTenant = spend.filter(({ party }) => party === partyOf());
      if (ofTenant.length > 0 && !(await chargeSpend(real.scope(tenant), ofTenant, holder))) return false;
      events.push(...sealed.map(({ event }) => event));
      entries.push(...inserts.map(({ row }) => row as unknown as LedgerEntry));
      return true;
    },
  };
  const changes: Store['changes'] = {
    ...real.changes,
    announce() {
      for (const watcher of watchers) watcher(false);
    },
    head: () => 0,
    onGap() {},
    onForget() {},
    watch(_, watcher) {
      watchers.add(watcher);
      return () => watchers.delete(watcher);
    },
  };
  const manifests: Store['manifests'] = {
    ...real.manifests,
    async save(_, manifest) {
      known[manifest.id] = manifest;
    },
    namedIn: async () => (id) => must(known[id], `manifest ${id}`),
  };
  const keyring = throwawayKeyring();
  const entriesOf = (key: string) => entries.filter((entry) => entry.key === key);

  return {
    ...real,
    journal: createJournal({ log, changes, manifests, keyring, rulebook: real.rulebook, projectors: [projectLedger] }),
    changes,
    manifests,
    keyring,
    ledger: { read: async (_, key) => entriesOf(key), count: async (_, key) => entriesOf(key).length },
    switches: { ...real.switches, on: async () => ({ disabled: false, autoApproveOff: false }) },

    restores: { ...real.restores, of: async () => [] },
    outages: { note: async () => {}, end: async () => {}, mayTry: async () => true },
    unendedAttempts: { beginFirst: async () => true, begin: async () => 0, end: async () => {} },
    deltas: { ...real.deltas, open: () => ({ write() {}, discard() {} }) },
  };
}
