// Part of the build. Runs initdb, which takes seconds in WebAssembly, so that no first start has to.
import { writeFileSync } from 'node:fs';
import { PGlite } from '@electric-sql/pglite';

const pglite = await PGlite.create();
// They are most of the files, and serve only to create further databases, which PGlite could not connect to.
for (const template of ['template0', 'template1']) {
  await pglite.exec(`alter database ${template} is_template false`);
  await pglite.exec(`drop database ${template}`);
}
await pglite.exec('checkpoint');
writeFileSync('dist/empty-database.tgz', Buffer.from(await (await pglite.dumpDataDir('gzip')).arrayBuffer()));
await pglite.close();
