import { build } from 'esbuild';
import { expect, test } from 'vitest';

test('the client bundles for a browser, with no schema and no server code', async () => {
  const { metafile } = await build({
    entryPoints: ['dist/client/index.js'],
    bundle: true,
    write: false,
    metafile: true,
    platform: 'browser',
    format: 'esm',
  });
  const allowed = [
    /^dist\/client\//,
    /^dist\/route-table\.js$/,
    /^dist\/features\/[^/]+\/client\.js$/,
    /^dist\/resources\/media-types\.js$/,
    /^dist\/values\/(errors|limits|long-waits)\.js$/,
    /node_modules\/eventsource-parser\//,
  ];
  const loaded = Object.keys(metafile.inputs);
  expect(loaded).toContain('dist/route-table.js');
  expect(loaded.filter((path) => !allowed.some((pattern) => pattern.test(path)))).toEqual([]);
});
