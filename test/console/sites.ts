// Servers on loopback that stand for other sites.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { resolve } from 'node:path';
import { afterAll } from 'vitest';

/** Serves `files` by path, and records every request. */
export async function useSite() {
  const files = new Map<string, string>();
  const requested: string[] = [];
  const server = createServer(({ url = '' }, response) => {
    requested.push(url);
    response.setHeader('content-type', url.endsWith('.js') ? 'text/javascript' : 'text/html').end(files.get(url));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  afterAll(() => void server.close().closeAllConnections());
  return { origin: `http://127.0.0.1:${server.address().port}`, files, requested };
}

/** A script that renders examples/customer-support/support-chat.tsx with these props. */
export async function bundleExample(props: object): Promise<string> {
  const { build } = await import('vite');
  const entry = `
    import { createElement } from 'react';
    import { createRoot } from 'react-dom/client';
    import { SupportChat } from ${JSON.stringify(resolve('examples/customer-support/support-chat.tsx'))};
    createRoot(document.querySelector('main')).render(createElement(SupportChat, ${JSON.stringify(props)}));`;
  const { output } = await build({
    configFile: false,
    logLevel: 'error',
    resolve: { alias: { 'bridle-harness/client': resolve('client/index.ts') } },
    plugins: [
      { name: 'entry', resolveId: (id) => (id === 'entry' ? id : null), load: (id) => (id === 'entry' ? entry : null) },
    ],
    build: { write: false, minify: false, rolldownOptions: { input: 'entry', output: { codeSplitting: false } } },
  });
  return output[0].code;
}
