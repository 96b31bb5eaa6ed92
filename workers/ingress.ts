import type { ApiServices } from '../api/context.ts';
import { type IngressRoutes, listenForIngress } from '../api/ingress/listener.ts';
import type { Settings } from './config.ts';

export async function startIngress(settings: Settings, services: ApiServices) {
  if (!settings.ingress) return undefined;
  const routes: IngressRoutes[] = [];
  return listenForIngress(services, settings.ingress, routes);
}
