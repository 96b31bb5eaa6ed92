// Writes what the client needs of the routes at run time, so that it loads no schema and no server code.
import { writeFileSync } from 'node:fs';

function tableOf(routes) {
  const table = {};
  for (const { name, entry } of routes.filter(({ name }) => name !== null)) {
    if (name in table) throw new Error(`Two routes are named ${name}`);
    table[name] = entry;
  }
  return JSON.stringify(table);
}

/** Reads the compiled routes in dist/. client/route-table.d.ts has the type of what it writes. */
export async function buildRouteTable(features) {
  const { KERNEL_ROUTES } = await import('../dist/api/routes/index.js');
  const { customerRoutes } = await import('../dist/api/routes/customer.js');
  const ofFeatures = await Promise.all(features.map(async (feature) => (await feature.routes?.())?.routes ?? []));
  const folders = features.filter(({ client }) => client).map(({ name }) => name);
  const lines = [
    ...folders.map((folder, index) => `import { shortcuts as feature${index} } from './features/${folder}/client.js';`),
    `export const ROUTES = ${tableOf([...KERNEL_ROUTES, ...ofFeatures.flat()])};`,
    `export const CUSTOMER_ROUTES = ${tableOf(customerRoutes)};`,
    `export const SHORTCUTS = [${folders.map((_, index) => `feature${index}`)}];`,
  ];
  writeFileSync('dist/route-table.js', `${lines.join('\n')}\n`);
}
