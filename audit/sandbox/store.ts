// The store as a sandboxed session has it. Only what it spends on models reaches the database.
import { generateKeyPairSync } from 'node:crypto';
import { partyOf } from '../../core/budget.ts';
import type { SessionEvent } from '../../core/events.ts';
import type { LedgerEntry } from '../../core/ledger.ts';
import type { Manifest } from '../../core/manifest.ts';
import { must } from '../../core/state.ts';
import type { EventLog } from '../../store/event-log.ts';
import type { Store } from '../../store/index.ts';
import { createJournal } from '../../store/journal.ts';
import type { Keyring } from '../../store/keyring.ts';
import { projectLedger } from '../../store/projections.ts';
import { chargeSpend } from '../../store/spend.ts';

/** Its signatures mean something only to itself, so that no sandboxed approval can pass for a real one. */
function throwawayKeyring(): Keyring {
  const signed = new Set<string>();
  return {
    publicKey: '',
    agentKey: generateKeyPairSync('ed25519').privateKey,
    sign(statement) {
      signed.add(statement);
      return 'sandbox';
    },
    verify: async (statement) => signed.has(statement),
  };
}

export function sandboxStore(real: Store, tenant: string): { store: Store; events: SessionEvent[] } {
  const events: SessionEvent[] = [];
  const entries: LedgerEntry[] = [];
  const known = new Map<string, Manifest>();

  const log: EventLog = {
    read: async (_, after) => events.slice(after).map((event) => ({ event, salt: null, bodyChars: 0 })),
    async write({ sealed, spend, inserts }) {
      // A subject's own cap is for what the subject asks.
      const ofTenant = spend.filter(({ party }) => party === partyOf());
      if (ofTenant.length > 0 && !(await chargeSpend(real.scope(tenant), ofTenant))) return false;
      events.push(...sealed.map(({ event }) => event));
      entries.push(...inserts.map(({ row }) => row as unknown as LedgerEntry));
      return true;
    },
  };
  const changes: Store['changes'] = {
    ...real.changes,
    announce() {},
    head: () => 0,
    onGap() {},
    onForget() {},
    watch: () => () => {},
  };
  const manifests: Store['manifests'] = {
    ...real.manifests,
    save: async (_, manifest) => void known.set(manifest.id, manifest),
    namedIn: async () => (id) => must(known.get(id), `manifest ${id}`),
  };
  const keyring = throwawayKeyring();
  const entriesOf = (key: string) => entries.filter((entry) => entry.key === key);

  const store: Store = {
    ...real,
    journal: createJournal(log, changes, manifests, keyring, [projectLedger]),
    changes,
    manifests,
    keyring,
    ledger: { read: async (_, key) => entriesOf(key), count: async (_, key) => entriesOf(key).length },
    switches: { ...real.switches, on: async () => ({ disabled: false, autoApproveOff: false }) },
    deltas: { ...real.deltas, open: () => ({ write() {}, discard() {} }) },
  };
  return { store, events };
}
