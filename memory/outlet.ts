// The one way by which a tenant's text leaves for an embeddings endpoint or an AWM server.
import type { PrivateValue } from '../privacy/schema.ts';

export interface Outbound {
  text: string;
  private?: PrivateValue[] | undefined;
  /** The session whose values it may hold. */
  sessionId?: string | undefined;
}

export interface Service {
  provider: 'openai-compatible' | 'awm';
  model: string;
  privacy: 'partial' | 'full';
}

export interface PricedService extends Service {
  baseUrl: string;
  price?: { input: number } | undefined;
}

/** The tenant's policy or budget keeps a request from being made. The service has not failed. */
export class Withheld extends Error {}

/** Both reject with `Withheld`. */
export interface Outlet {
  /** The texts as the service may be sent them. */
  release(tenant: string, service: Service, texts: Outbound[]): Promise<string[]>;
  /** Reserves the most that `input` can cost, makes the call, and settles at the tokens that it reports. */
  meter<Answer extends { tokens: number | undefined }>(
    tenant: string,
    service: PricedService,
    input: string[],
    call: { timeoutMs: number; send(): Promise<Answer> },
  ): Promise<Answer>;
}
