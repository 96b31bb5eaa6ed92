// Another model for one session or a replay. It can only be one that the tenant's config has, routed as the tenant's are.

import { originOf } from '../core/types/transcript.ts';
import type { Route } from '../models/routing.ts';
import { BridleError } from '../values/errors.ts';
import type { AgentSettings } from './agents.ts';

export const PRODUCTION = 'production';

export function withRoutes(settings: AgentSettings, routes: Route[]): AgentSettings {
  return {
    ...settings,
    models: {
      fetch: routes,
      reason: routes,
      compaction: routes,
      judge: settings.gradingModels.judge.length > 0 ? settings.models.judge : routes,
    },
  };
}

/** Gives all of the agent's work to `wanted`: a purpose, with its fallbacks, or a `provider/model`. A string says why not. */
export function tryModel(settings: AgentSettings, wanted: string): AgentSettings | string {
  if (wanted === PRODUCTION) return settings;
  const purposes = Object.entries({ ...settings.models, ...settings.gradingModels }).filter(([, list]) => list.length);
  const each = purposes.flatMap(([, routes]) => routes).map((route) => [originOf(route.model), [route]] as const);
  const choices = new Map<string, readonly Route[]>([...purposes, ...each.reverse()]);
  const routes = choices.get(wanted);
  if (routes) return withRoutes(settings, [...routes]);
  const known = [PRODUCTION, ...choices.keys()].join(', ');
  return `model: "${wanted}" is not configured. Add it to models.eval, or use: ${known}`;
}

export function withModel(settings: AgentSettings, wanted: string): AgentSettings {
  const changed = tryModel(settings, wanted);
  if (typeof changed === 'string') throw new BridleError('invalid_request', changed);
  return changed;
}
