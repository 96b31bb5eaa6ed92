import { setTimeout as sleep } from 'node:timers/promises';
import { claimHome } from '../../workers/local/home.ts';
import { startDevServer } from '../../workers/temporal/dev-server.ts';

const [what, home = ''] = process.argv.slice(2);
process.stdin.resume();

if (what === 'home') {
  console.log(await claimHome(home).then(() => 'claimed', String));
} else {
  const server = await startDevServer({ home, ui: false, preferUsualPorts: false });
  process.on('SIGINT', async () => {
    await sleep(300);
    console.log('interrupted');
  });
  console.log(server.address);
}
