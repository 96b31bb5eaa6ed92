// The side of Bridle that takes requests: the API, the ingress listener, and the path of skill bundles.
import { setMaxListeners } from 'node:events';
import { buildApp } from '../api/app.ts';
import type { ApiServices } from '../api/context.ts';
import { type Address, listen } from '../api/listen.ts';
import { tenantPolicyOf } from '../config/tenant-policy.ts';
import { servingOf } from '../features/a2a/agents.ts';
import { startSkills } from '../features/skills/start.ts';
import { apiLimitsOf } from './api-limits.ts';
import type { Assembly } from './assembly.ts';
import { inventoryOf, mayExist, namesIn } from './checks/tools.ts';
import { startIngress } from './ingress.ts';
import type { Runtime } from './runtime.ts';
import { defaultAgentOf } from './services.ts';

/** Resolves once the config's skill bundles are in force, or refused. Nothing listens until `serveApi`. */
export async function prepareApi(
  { settings, services, tenants, temporal, phoneLines, readiness }: Runtime,
  assembly: Assembly,
): Promise<Omit<ApiServices, 'closing'>> {
  const configured = {
    ...services,
    agentNames: [...settings.agents.keys()],
    knowsTool: async (name: string) => mayExist(await inventoryOf(settings), name),
    defaultAgent: defaultAgentOf(settings),
  };
  return {
    ...configured,
    skills: await startSkills(settings, configured, { ...assembly, tenants }),
    policies: (tenant) => tenantPolicyOf(settings, tenant),
    tenants,
    oidc: settings.oidc,
    customers: settings.customers,
    mcp: settings.mcp,
    toolNames: async () => namesIn(await inventoryOf(settings)),
    idleTimeoutMs: settings.idleTimeoutMs,
    ...apiLimitsOf(settings, services.store),
    temporal: temporal.client,
    console: settings.console,
    workflowsUrl: temporal.ui && `${temporal.ui}/namespaces/${encodeURIComponent(temporal.namespace)}/workflows`,
    checkReady: readiness.check,
    a2a: servingOf(settings),
    phoneLines,
    voice: settings.voice && { ...settings.voice, calls: new Set() },
  };
}

export async function serveApi(
  { settings }: Runtime,
  prepared: Omit<ApiServices, 'closing'>,
  address: Address,
  { defer }: Assembly,
): Promise<{ url: string; ingressUrl: string | null }> {
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const services = { ...prepared, closing: closing.signal };
  const app = await buildApp(services);
  const ingress = await startIngress(settings, services);
  defer(() => {
    closing.abort();
    return Promise.all([app.close(), ingress?.close()]);
  });
  return { url: await listen(app, address), ingressUrl: ingress?.url ?? null };
}
