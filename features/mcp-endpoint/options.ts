import { z } from 'zod';
import { hostname, origin } from '../../config/access-options.ts';
import { tenantAudience } from '../../core/types/identity.ts';
import { timeout } from '../../values/duration.ts';

const mcpOptions = z.strictObject({
  hosts: z.array(hostname).default([]),
  origins: z.array(origin).default([]),
  audiences: z.array(tenantAudience).default(tenantAudience.options),
  /** Under the minute that the SDKs' clients wait by default. */
  wait: timeout.prefault('50s'),
  /** Past this a session gives way to another when that is safe, and past twice this it takes no call. */
  callsPerSession: z.int().min(1).default(10_000),
});

const mcp = mcpOptions.prefault({});

export const options = { top: { mcp } };

declare module '../../config/extension.ts' {
  interface TopOptions {
    /** Under which names, and for which audiences, `/mcp` is served. */
    mcp: typeof mcp;
  }
}
