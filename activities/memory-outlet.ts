// Memory's remote services take the path of any model call: clearance, masking, and a reservation.
import { LRUCache } from 'lru-cache';
import { errorFields, type Logger } from '../core/logger.ts';
import { type Amounts, dayOf, NOTHING, partyOf, plus, standInPrice, tidy } from '../core/types/budget.ts';
import { type Outbound, type Outlet, type PricedService, type Service, Withheld } from '../memory/outlet.ts';
import { RemoteError } from '../memory/remote.ts';
import { loadPricer, type Pricer } from '../models/cost.ts';
import { maskByKind } from '../models/detectors/spans.ts';
import { clearanceOf } from '../models/routing.ts';
import type { TenantPolicies } from '../models/tenant-policy.ts';
import { matcherOf } from '../privacy/lasting-text.ts';
import type { Store } from '../store/index.ts';
import { LATEST } from '../store/journal.ts';
import { moveSpend } from '../store/spend.ts';
import { dayAccounts } from './accounts.ts';

const LOG_AGAIN_MS = 3_600_000;
/** A token has at least a byte, and a model adds a few of its own to each text. */
const mostTokensIn = (input: string[]) => input.reduce((sum, text) => sum + Buffer.byteLength(text) + 4, 0);

export function createOutlet(
  store: Pick<Store, 'scope' | 'journal'>,
  policies: TenantPolicies,
  logger: Logger,
): Outlet {
  const logged = new LRUCache<string, true>({ max: 10_000, ttl: LOG_AGAIN_MS });
  const pricers = new WeakMap<PricedService, Promise<Pricer>>();

  function log(message: string, tenant: string, { provider, model }: Service, reason: string, more = {}): void {
    const key = `${reason}/${tenant}`;
    if (logged.has(key)) return;
    logged.set(key, true);
    logger.warn({ tenant, provider, model, reason, ...more }, message);
  }

  function withhold(tenant: string, service: Service, reason: string, more?: object): never {
    log("Memory goes on without a service that may not be sent this tenant's text", tenant, service, reason, more);
    throw new Withheld(reason);
  }

  async function knownTo(tenant: string, { private: values, sessionId: id }: Outbound) {
    if (id === undefined) return [matcherOf(values)];
    return [
      matcherOf(values),
      await store.journal.withSession({ tenant, id }, LATEST, ({ masks }) => masks.dictionary.matcher),
    ];
  }

  function pricerOf(service: PricedService): Promise<Pricer> {
    const { model, baseUrl, price } = service;
    const pricer =
      pricers.get(service) ??
      loadPricer({ provider: 'openai-compatible', model, baseUrl, price: price && { ...price, output: 0 } });
    pricers.set(service, pricer);
    return pricer;
  }

  return {
    async release(tenant, service, texts) {
      const { routing, detectors } = policies(tenant);
      const { bypass, refused } = clearanceOf(service, routing);
      const isOwnAwm = service.provider === 'awm' && service.privacy === 'full';
      if (refused || (routing.federal && service.provider === 'awm' && !isOwnAwm)) withhold(tenant, service, 'federal');
      if (routing.sovereign && !isOwnAwm) withhold(tenant, service, 'sovereign');
      if (bypass) {
        log("Memory sends a service this tenant's text unmasked", tenant, service, bypass);
        return texts.map(({ text }) => text);
      }
      return Promise.all(
        texts.map(async (each) => maskByKind(detectors, each.text, await knownTo(tenant, each))),
      ).catch((error) => withhold(tenant, service, 'masking_failed', errorFields(error)));
    },

    async meter(tenant, service, input, { timeoutMs, send }) {
      const [scope, { spend }, pricer] = [store.scope(tenant), policies(tenant), await pricerOf(service)];
      const costOf = (tokens: number): Amounts => {
        const usage = { inputTokens: tokens, outputTokens: 0, cacheReadTokens: 0, cacheWriteTokens: 0 };
        const usd = pricer(usage) ?? (spend.capsMoney ? withhold(tenant, service, 'unpriced') : standInPrice(usage));
        return { ...NOTHING, tokens, usd: tidy(usd) };
      };
      const reserved = costOf(mostTokensIn(input));
      const day = dayOf(new Date());
      const [account] = await dayAccounts(scope, spend, day, undefined);
      const limit = { day, party: partyOf(), max: { usd: account?.caps.usd, tokens: account?.caps.tokens } };
      const until = new Date(Date.now() + timeoutMs).toISOString();
      const holder = crypto.randomUUID();
      if (!(await moveSpend(scope, holder, { day, used: reserved, held: reserved, until }, [limit]))) {
        withhold(tenant, service, 'budget_exhausted');
      }
      let charged = reserved;
      try {
        const answer = await send();
        if (answer.tokens !== undefined) charged = costOf(answer.tokens);
        return answer;
      } catch (error) {
        // An error from the service costs nothing. A request that got no answer may have been billed.
        if (error instanceof RemoteError) charged = NOTHING;
        throw error;
      } finally {
        await moveSpend(scope, holder, { day, used: plus(charged, reserved, -1), held: plus(NOTHING, reserved, -1) });
      }
    },
  };
}
