// The side of Bridle that takes requests: the API, and the listener that faces the world.
import { setMaxListeners } from 'node:events';
import { buildApp } from '../api/app.ts';
import type { ApiServices, App } from '../api/context.ts';
import { listenForIngress } from '../api/ingress.ts';
import { type Address, listen } from '../api/listen.ts';
import { createLoadLimit } from '../api/load-limit.ts';
import { defaultAgentOf } from '../config/settings.ts';
import { tenantPolicyOf } from '../config/tenant-policy.ts';
import type { Serving, StartUp } from '../features/feature.ts';
import { inventoryOf, mayExist, namesIn } from './checks/tools.ts';
import { FEATURES } from './features.ts';
import type { Runtime } from './runtime.ts';

/** Resolves once every feature is ready for requests. Nothing listens until `listenAt` is called. */
export async function prepareApi(
  { settings, services: base, tenants, temporal }: Runtime,
  checkReady: ApiServices['checkReady'],
  startUp: StartUp,
) {
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const { requestsPerSecond, keylessPerSecond, runningSessions } = settings.limits;
  const services: ApiServices = {
    ...base,
    settings,
    agentNames: [...settings.agents.keys()],
    knowsTool: async (name) => mayExist(await inventoryOf(settings), name),
    toolNames: async () => namesIn(await inventoryOf(settings)),
    defaultAgent: defaultAgentOf(settings),
    policies: (tenant) => tenantPolicyOf(settings, tenant),
    tenants,
    oidc: settings.oidc,
    customers: settings.customers,
    idleTimeoutMs: settings.idleTimeoutMs,
    requestsPerSecond,
    keylessPerSecond,
    trustedProxies: settings.trustedProxies,
    withinLoadLimit: createLoadLimit(
      base.store.scope,
      (name) => settings.tenants.get(name)?.limits?.runningSessions ?? runningSessions,
    ),
    temporal: temporal.client,
    console: settings.console,
    workflowsUrl: temporal.ui && `${temporal.ui}/namespaces/${encodeURIComponent(temporal.namespace)}/workflows`,
    checkReady,
    closing: closing.signal,
  };
  const servings: Serving[] = [];
  const additions: ((app: App) => void)[] = [];
  for (const feature of FEATURES) {
    const serving = (await feature.serve?.(services, startUp)) ?? {};
    const { routes = [] } = (await feature.routes?.()) ?? {};
    servings.push(serving);
    additions.push((app) => {
      for (const route of routes) route.addTo(app, serving.services ?? services);
      serving.extendApp?.(app);
    });
  }

  return {
    async listenAt(address: Address): Promise<{ url: string; ingressUrl: string | null }> {
      const app = await buildApp(services, additions);
      const ingress =
        settings.ingress &&
        (await listenForIngress(
          services,
          settings.ingress,
          servings.flatMap((each) => each.ingress ?? []),
        ));
      startUp.defer(() => {
        closing.abort();
        return Promise.all([app.close(), ingress?.close()]);
      });
      return { url: await listen(app, address), ingressUrl: ingress?.url ?? null };
    },
  };
}
