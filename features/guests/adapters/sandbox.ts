// Confines a program with bubblewrap: to its workspace, to what it may read, and to a network that has only its listeners.
import type { ChildProcess } from 'node:child_process';
import { connect, Server, type Socket } from 'node:net';
import { dirname } from 'node:path';
import { pipeline, type Writable } from 'node:stream';
import { type Confinement, GuestError } from '../contract.ts';
import { findProgram, mountsOf, needsOf } from './mounts.ts';

export interface SandboxOptions extends Confinement {
  folder: string;
  /** Of this machine's loopback. The program finds each at the same address. */
  ports: number[];
}

/** With its own process as the first, bubblewrap could end while others in the sandbox still change the workspace. */
const ISOLATION = '--unshare-all --unshare-user --cap-drop ALL --new-session --die-with-parent --as-pid-1'.split(' ');

/** Listens in the sandbox's network, hands the sockets to the worker, and ends before the program starts. */
const HAND_OVER = `
(async () => {
  for (const port of process.argv.slice(1)) {
    const server = require('node:net').createServer();
    await require('node:events').once(server.listen(Number(port), '127.0.0.1'), 'listening');
    await new Promise((sent) => process.send('listener', server, sent));
  }
  process.once('disconnect', () => process.exit()).send('ready');
})();`;

/**
 * The shell stays, as the first process. The program inherits neither the channel nor any descriptor that the worker
 * has left open across `exec`. It is bash, since dash can close none above 9.
 */
const START = `
env -i NODE_CHANNEL_FD=4 "$1" -e "$2" $3 || exit
shift 3
unset NODE_CHANNEL_FD NODE_CHANNEL_SERIALIZATION_MODE
for fd in $(cd /proc/$$/fd && echo *); do ((fd > 2)) && exec {fd}<&-; done
(exec "$@")
exit $?`;

export const noSandbox = (why: string) =>
  new GuestError(
    'unusable',
    `The guest was not started, as it cannot be confined: ${why}\n` +
      "See docs/guides/guests.md#confinement, or set guest.trusted to run it with the worker's rights.",
  );

async function findBubblewrap(): Promise<string> {
  if (process.platform !== 'linux') throw noSandbox('Bridle has a sandbox only for Linux.');
  const found = await findProgram('bwrap', process.env.PATH);
  if (!found) throw noSandbox('bwrap is not in PATH. Install the package bubblewrap.');
  return found;
}

/** Joins each connection that is made in the sandbox to the same port outside it, until `child` ends. */
function relay(child: ChildProcess, listener: Server, port: number): void {
  const open = new Set<Socket>();
  listener.on('connection', (inside) => {
    const outside = connect({ host: '127.0.0.1', port, noDelay: true });
    open.add(inside.setNoDelay());
    pipeline(inside, outside, inside, () => open.delete(inside));
  });
  // A connection could not be accepted, which its client sees.
  listener.on('error', () => {});
  const end = () => {
    listener.close();
    for (const socket of open) socket.destroy();
  };
  if (child.exitCode === null && child.signalCode === null) child.once('exit', end);
  else end();
}

/** `command` is to be spawned with an IPC channel as descriptor 4 and a pipe as 5, and its process given to `attach`. */
export async function confine(program: string[], env: Record<string, string | undefined>, options: SandboxOptions) {
  const { folder, ports, readable, hidden } = options;
  const bubblewrap = await findBubblewrap();
  const needs = await Promise.all([process.execPath, program[0] ?? ''].map((name) => needsOf(name, env.PATH, folder)));
  // Other guests' workspaces are beside this one.
  const mounts = mountsOf([...needs.flat(), ...readable], [...hidden(), dirname(folder)]);
  const settings = [
    ...ISOLATION,
    ...['--tmpfs', '/tmp', ...mounts],
    ...['--proc', '/proc', '--dev', '/dev', '--bind', folder, folder, '--chdir', folder, '--remount-ro', '/'],
    ...Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : ['--setenv', name, value])),
  ];
  if (settings.some((each) => each.includes('\0'))) throw new GuestError('unusable', 'Its environment holds a NUL.');
  const start = ['/bin/bash', '-pc', START, 'sh', process.execPath, HAND_OVER, ports.join(' ')];
  let hasStarted = false;
  return {
    // The settings hold tokens, which a command line would show to every user.
    command: [bubblewrap, '--args', '5', ...start, ...program],
    /** False after the process has ended means that the sandbox could not be made. */
    hasStarted: () => hasStarted,
    attach(child: ChildProcess): void {
      const pipe = child.stdio.at(5) as Writable;
      pipe.on('error', () => {}).end(settings.map((each) => `${each}\0`).join(''));
      const awaited = [...ports];
      child.on('message', (_, listener) => {
        const port = awaited.shift();
        if (port && listener instanceof Server) return relay(child, listener, port);
        hasStarted = true;
        if (child.connected) child.disconnect();
      });
    },
  };
}
