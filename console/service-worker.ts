// Keeps the app itself. It never touches the API: the last synced state is in IndexedDB, and goes with the sign-in.
import { cleanupOutdatedCaches, createHandlerBoundToURL, precacheAndRoute } from 'workbox-precaching';
import { NavigationRoute, registerRoute } from 'workbox-routing';

declare const self: { __WB_MANIFEST: Parameters<typeof precacheAndRoute>[0]; skipWaiting(): void };

self.skipWaiting();
cleanupOutdatedCaches();
precacheAndRoute(self.__WB_MANIFEST);
const pages = { allowlist: [/^\/($|\?|console\b)/], denylist: [/^\/console\/(assets\/|[^/?]*\.)/] };
registerRoute(new NavigationRoute(createHandlerBoundToURL('index.html'), pages));
