// Bundles are `knowledge` rows that are only ever added. So are the steps taken with them, in one log for each tenant.
import { LRUCache } from 'lru-cache';
import { errorFields, type Logger } from '../../core/logger.ts';
import { CHANNEL, type Changes } from '../../store/changes.ts';
import { type Database, scopeTo } from '../../store/database.ts';
import type { Store } from '../../store/index.ts';
import { digestOf } from '../../values/digest.ts';
import { BridleError } from '../../values/errors.ts';
import { type LoadedSkill, labelOf, type SkillBundle, type SkillRef } from './bundle.ts';
import { foldStep, type History, inForce, type NewStep, newHistory, refOf, type StoredStep } from './history.ts';

const UNIQUE_VIOLATION = '23505';

/** What a change to any tenant's bundles in force is announced as, in place of a session's id. */
const TOPIC = 'skills';

/** In case a notification is lost without a word, bundles in use are read again this often, off the turn's path. */
const REFRESH_MS = 30_000;

export function createSkillStore(database: Database, changes: Changes, logger: Logger) {
  const histories = new Map<string, History>();
  const bundles = new LRUCache<string, LoadedSkill>({ max: 200 });
  const loaded = new Map<string, { skills: Promise<readonly LoadedSkill[]>; at: number }>();
  const lastLoaded = new Map<string, readonly LoadedSkill[]>();
  changes.watch(TOPIC, (isPoll) => isPoll || loaded.clear());
  changes.onGap(() => loaded.clear());

  /** Up to date. Later calls go on folding into the same object. */
  async function history(tenant: string): Promise<History> {
    const known = histories.get(tenant) ?? newHistory();
    histories.set(tenant, known);
    const rows = await scopeTo(database, tenant).query<{ content: StoredStep }>(
      `select content from bridle.knowledge where tenant = $1 and domain = 'skill_step' and key = '' and version > $2
       order by version`,
      [known.seq],
    );
    for (const { content } of rows) if (content.seq === known.seq + 1) foldStep(known, content);
    return known;
  }

  async function read(tenant: string, ref: SkillRef): Promise<LoadedSkill> {
    const key = `${tenant}/${labelOf(ref)}`;
    const cached = bundles.get(key);
    if (cached) return cached;
    const [row] = await scopeTo(database, tenant).query<{ content: SkillBundle }>(
      "select content from bridle.knowledge where tenant = $1 and domain = 'skill_bundle' and key = $2 and version = $3",
      [ref.name, ref.version],
    );
    if (!row || digestOf(row.content) !== ref.digest) {
      throw new BridleError('internal', `The stored bundle ${labelOf(ref)} is not the one that was proposed`);
    }
    const skill = { ...refOf(ref), bundle: row.content };
    bundles.set(key, skill);
    return skill;
  }

  async function readInForce(tenant: string): Promise<readonly LoadedSkill[]> {
    const wanted = inForce(await history(tenant));
    const last = lastLoaded.get(tenant);
    if (last && last.map(labelOf).join() === wanted.map(labelOf).join()) return last;
    const skills = await Promise.all(wanted.map((version) => read(tenant, version)));
    lastLoaded.set(tenant, skills);
    return skills;
  }

  /** False if another step took the place first. */
  async function insert(tenant: string, steps: StoredStep[], bundle: SkillBundle | undefined): Promise<boolean> {
    const rows = steps.flatMap((step) => [
      { domain: 'skill_step', key: '', version: step.seq, content: step },
      ...(step.type === 'proposed'
        ? [{ domain: 'skill_bundle', key: step.name, version: step.version, content: bundle }]
        : []),
    ]);
    const changesForce = steps.some(({ type }) => type === 'promoted' || type === 'demoted');
    try {
      await scopeTo(database, tenant).query(
        `with added as (
           insert into bridle.knowledge (tenant, domain, key, version, content)
           select $1, * from json_to_recordset($2::text::json) as given (domain text, key text, version int, content json)
         ) select pg_notify('${CHANNEL}', '${TOPIC}:0') where $3`,
        [JSON.stringify(rows), changesForce],
      );
    } catch (error) {
      if ((error as { code?: string }).code === UNIQUE_VIOLATION) return false;
      throw error;
    }
    if (changesForce) loaded.delete(tenant);
    return true;
  }

  return {
    history,
    read,

    /** The same array until they change. Only the first call after a change waits for the database. */
    inForce(tenant: string): Promise<readonly LoadedSkill[]> {
      const known = loaded.get(tenant);
      if (known && Date.now() - known.at < REFRESH_MS) return known.skills;
      const skills = readInForce(tenant);
      const entry = { skills: known?.skills ?? skills, at: Date.now() };
      loaded.set(tenant, entry);
      skills.then(
        () => Object.assign(entry, { skills }),
        (error) => (known ? logger.warn(errorFields(error), 'Could not refresh skill bundles') : loaded.delete(tenant)),
      );
      return entry.skills;
    },

    /** Commits the steps that `choose` gives, together. It chooses again if any other step came first. */
    async take(tenant: string, choose: (history: History) => NewStep[], bundle?: SkillBundle): Promise<StoredStep[]> {
      for (;;) {
        const known = await history(tenant);
        const at = new Date().toISOString();
        const steps = choose(known).map((step, index) => ({ ...step, seq: known.seq + index + 1, at }));
        if (steps.length === 0 || (await insert(tenant, steps, bundle))) return steps;
      }
    },
  };
}

export type SkillStore = ReturnType<typeof createSkillStore>;

const stores = new WeakMap<Database, SkillStore>();

/** One for each database, as it keeps what is in force and follows the changes to that. */
export function skillsIn({ database, changes, logger }: Store): SkillStore {
  const skills = stores.get(database) ?? createSkillStore(database, changes, logger);
  stores.set(database, skills);
  return skills;
}
