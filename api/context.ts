import type { Client as TemporalClient } from '@temporalio/client';
import type {
  FastifyBaseLogger,
  FastifyInstance,
  FastifyReply,
  FastifyRequest,
  FastifyServerFactory,
  RawReplyDefaultExpression,
  RawRequestDefaultExpression,
  RawServerDefault,
} from 'fastify';
import type { ZodTypeProvider } from 'fastify-type-provider-zod';
import { z } from 'zod';
import type { Services } from '../activities/step.ts';
import type { Settings } from '../config/settings.ts';
import type { SessionEvent } from '../core/events/index.ts';
import type { Session } from '../core/session/state.ts';
import type { Actor, KeyRole, SessionRef } from '../core/types/identity.ts';
import type { TenantPolicies } from '../models/tenant-policy.ts';
import type { Upkeep } from '../resources/erasure.ts';
import type { Telemetry } from '../telemetry/index.ts';
import { digestOf } from '../values/digest.ts';
import { keyReused } from '../values/errors.ts';
import { type Grant, watchGrant } from './grant.ts';
import type { LoadLimit } from './load-limit.ts';
import type { OidcIssuer } from './oidc.ts';

declare module 'fastify' {
  interface FastifyContextConfig {
    /** Who may call the route. An admin has every role. A route that does not say is refused at start-up. */
    access?: 'public' | 'customer' | readonly KeyRole[];
  }
  interface FastifyRequest {
    actor: Actor;
    /** In place of `actor`, on a customer's route: the session that their token names. */
    customer: SessionRef;
    grant: Grant;
  }
  interface FastifyReply {
    /** The error code, if this reply is a problem. */
    problemCode?: string;
  }
}

export type App = FastifyInstance<
  RawServerDefault,
  RawRequestDefaultExpression,
  RawReplyDefaultExpression,
  FastifyBaseLogger,
  ZodTypeProvider
>;

export interface ApiServices extends Services {
  /** The agent of a session that names none, if the config makes that clear. */
  defaultAgent: string | undefined;
  agentNames: string[];
  policies: TenantPolicies;
  settings: Settings;
  /** The default tenant, and those that the config names. No other tenant has any access. */
  tenants: ReadonlySet<string>;
  /** Whether any agent has this tool, or might have it from an MCP server that has not answered yet. */
  knowsTool(name: string): Promise<boolean>;
  toolNames(): Promise<string[]>;
  oidc: Record<string, OidcIssuer>;
  customers: { origins: string[]; messagesPerMinute: number };

  idleTimeoutMs: number;
  requestsPerSecond: number;
  keylessPerSecond: number;
  trustedProxies: string[];
  withinLoadLimit: LoadLimit;
  temporal: TemporalClient;
  upkeep: Upkeep;
  telemetry: Telemetry;
  console: { origins: string[] };
  /** Where the Temporal UI lists this namespace's workflows. */
  workflowsUrl: string | null;
  /** Rejects with the reason why this process should be given no work. */
  checkReady(): Promise<void>;
  /** Aborts when the server begins to shut down, which ends waits and streams. */
  closing: AbortSignal;
  /** Makes the HTTP servers, in a process that hands its ports from one app to the next. */
  serverFactory?: FastifyServerFactory;
}

export const STAFF = ['operator', 'reviewer', 'auditor'] as const;

export const idParams = z.object({ id: z.string().regex(/^\w+$/, 'is not an id') });

export const keyedHeaders = z.looseObject({
  'idempotency-key': z.string().min(1).max(255).optional().describe('Makes the request safe to repeat'),
});

/** An actor, or a session's subject, who has no role. */
export type Party = Pick<Actor, 'tenant' | 'id'>;

/** Who makes a request, with the key and digest by which a repeat of it is recognised. */
export interface Caller<Who extends Party = Actor> {
  actor: Who;
  request?: { key: string; digest: string };
  /** The integration that makes it for the actor. */
  via?: string;
}

export const callerOf = (request: FastifyRequest): Caller => callerAs(request.actor, request);

export function callerAs<Who extends Party>(actor: Who, { headers, url, body }: FastifyRequest): Caller<Who> {
  const key = headers['idempotency-key'];
  if (key === undefined) return { actor };
  // A caller may repeat a request in order to wait for it, or with a fresh token. And nothing stored may reveal a token.
  const asked = { ...(body as object), wait: undefined, credentials: undefined };
  return { actor, request: { key: digestOf([actor.id, key]), digest: digestOf([url.replace(/\?$/, ''), asked]) } };
}

/** The fact that the same request led to before, if it did. */
export function earlierFact(session: Session, { request }: Caller<Party>): SessionEvent | undefined {
  const earlier = request && session.requests.get(request.key);
  if (earlier && earlier.digest !== request.digest) throw keyReused();
  return earlier?.event;
}

export function sessionIn({ actor, params }: { actor: Actor; params: { id: string } }): SessionRef {
  return { tenant: actor.tenant, id: params.id };
}

/** Aborts when the client goes away, its key or token stops being valid, or the server shuts down. */
export function whileConnected({ closing, store }: ApiServices, reply: FastifyReply): AbortSignal {
  const controller = new AbortController();
  const abort = () => {
    closing.removeEventListener('abort', abort);
    unwatch();
    controller.abort('gone');
  };
  const unwatch = watchGrant(store.actors, reply.request.grant, abort);
  closing.addEventListener('abort', abort);
  reply.raw.once('close', abort);
  if (closing.aborted || reply.raw.destroyed) abort();
  return controller.signal;
}
