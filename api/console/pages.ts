// Serves the built console.
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import send from '@fastify/send';
import type { FastifyReply, FastifyRequest } from 'fastify';
import helmet from 'helmet';
import { BridleError } from '../../values/errors.ts';
import type { ApiServices, App } from '../context.ts';
import { ownOrigin } from './origins.ts';

export const CONSOLE_PATH = '/console';

const ROOT = join(dirname(createRequire(import.meta.url).resolve('bridle-harness/package.json')), 'dist/console');
/** Any other path is a page, which the app finds for itself. A page's last part can have a dot in it too. */
const FILE = /^assets\/|^[^/]*\.[^/]*$/;
const SELF = ["'self'"];
const NONE = ["'none'"];

const protect = helmet({
  contentSecurityPolicy: {
    useDefaults: false,
    directives: {
      defaultSrc: NONE,
      scriptSrc: SELF,
      styleSrc: SELF,
      fontSrc: SELF,
      imgSrc: [...SELF, 'blob:'],
      mediaSrc: ['blob:'],
      connectSrc: SELF,
      manifestSrc: SELF,
      workerSrc: SELF,
      baseUri: NONE,
      formAction: NONE,
      frameAncestors: NONE,
    },
  },
  // The proxy that terminates TLS should set this.
  strictTransportSecurity: false,
  xFrameOptions: { action: 'deny' },
  // With no-referrer, a browser may send its own POST with `Origin: null`.
  referrerPolicy: { policy: 'same-origin' },
});

export function consolePages(app: App, services: ApiServices): void {
  async function serve(request: FastifyRequest<{ Params: { '*'?: string } }>, reply: FastifyReply) {
    ownOrigin(services.console.origins, request);
    protect(request.raw, reply.raw, () => {});
    const path = request.params['*'] ?? '';
    // An asset's name has its hash in it.
    const caching = path.startsWith('assets/') ? { immutable: true, maxAge: '1y' } : {};
    const file = await send(request.raw, FILE.test(path) ? encodeURI(path) : 'index.html', { root: ROOT, ...caching });
    if (file.type !== 'file') throw new BridleError('not_found', 'The console has no such file');
    return reply
      .code(file.statusCode)
      .headers({ ...file.headers, 'service-worker-allowed': '/' })
      .send(file.stream);
  }

  const options = { config: { access: 'public', rateLimit: false }, schema: { hide: true } } as const;
  for (const path of ['/', CONSOLE_PATH, `${CONSOLE_PATH}/*`]) app.get(path, options, serve);
}
