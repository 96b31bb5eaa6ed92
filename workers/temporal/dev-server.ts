import { existsSync } from 'node:fs';
import { mkdir, readFile, realpath, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Connection } from '@temporalio/client';
import getPort from 'get-port';
import { BridleError } from '../../values/errors.ts';
import { type OnProgress, temporalBinary } from './binary.ts';
import { ensureSearchAttributes } from './connect.ts';
import { killOrphan, spawnTethered, type TetheredProcess } from './tethered-process.ts';

export interface DevServerOptions {
  /** A home that the caller has claimed: a server still running on it is taken for an orphan. */
  home: string;
  onProgress?: OnProgress;
  /** Default true. */
  ui?: boolean;
  /** Use 7233 and 8233 when they are free. Default true. */
  preferUsualPorts?: boolean;
  /** The only port to serve gRPC on. */
  port?: number;
  /** Registered with type Keyword. */
  searchAttributes?: string[];
  /** Further dynamic configuration, each as `key=value`. */
  settings?: string[];
}

export interface DevServer {
  address: string;
  ui: string | null;
  stop(): Promise<void>;
}

interface Ports {
  grpc: number;
  ui: number | null;
}

const HOST = '127.0.0.1';
const USUAL_PORTS = { grpc: 7233, ui: 8233 };
const DATABASE = 'temporal.db';
const START_TIMEOUT_MS = 60_000;
const PORT_ATTEMPTS = 3;
/** A server that loses its gRPC port just after checking it does not say so: it panics in this function. */
const PORT_TAKEN = /address already in use|frontend\.NewHTTPAPIServer\(/;

/** With these an activity takes about 10 ms instead of 100. */
const SPEED_SETTINGS = [
  '--sqlite-pragma=journal_mode=WAL',
  '--dynamic-config-value=system.enableActivityEagerExecution=true',
  '--dynamic-config-value=system.enableEagerWorkflowStart=true',
  '--dynamic-config-value=history.transferProcessorMaxPollRPS=2000',
];

/** Partitions spread a task queue over hosts. On one host they only cost the time to create and load them. */
const ONE_PARTITION = ['Read', 'Write'].map((use) => `--dynamic-config-value=matching.numTaskqueue${use}Partitions=1`);

/**
 * Starts Temporal's dev server on loopback, with its state and log in `<home>/temporal/`. It ends with this process.
 * Stopping is a kill: whatever the server has acknowledged is already committed, and its orderly exit takes a second.
 */
export async function startDevServer(options: DevServerOptions): Promise<DevServer> {
  const { home, onProgress = () => {}, ui = true, preferUsualPorts = true, searchAttributes = [] } = options;
  if (process.platform === 'win32') {
    throw new BridleError(
      'setup_failed',
      'On Windows, run Bridle in WSL, or set TEMPORAL_ADDRESS to a running server.',
    );
  }
  const binary = await temporalBinary(onProgress);
  await mkdir(join(home, 'temporal'), { recursive: true, mode: 0o700 });
  const folder = await realpath(join(home, 'temporal'));
  const logFile = join(folder, 'server.log');
  const pidFile = join(folder, 'server.pid');
  await killOrphan(pidFile, databaseArgument(folder));

  onProgress('Starting Temporal');
  for (let attempt = 1; ; attempt++) {
    const ports = await choosePorts(ui, preferUsualPorts && attempt === 1, options.port);
    const markDatabaseSound = await prepareDatabase(folder);
    const settings = (options.settings ?? []).map((setting) => `--dynamic-config-value=${setting}`);
    const command = [binary, ...serverArguments(folder, ports, searchAttributes), ...settings];
    // The server needs none of our secrets, and would read TEMPORAL_* variables as its own flags.
    const { PATH, HOME, TMPDIR, GOMAXPROCS } = process.env;
    const env = { PATH, HOME, TMPDIR, GOMAXPROCS };
    const server = spawnTethered({ command, cwd: folder, env, logFile, pidFile });

    if (await becomesReady(server, logFile, ports)) {
      await markDatabaseSound();
      const address = `${HOST}:${ports.grpc}`;
      await addLaterAttributes(address, searchAttributes).catch(async (error) => {
        await server.kill();
        throw error;
      });
      return { address, ui: ports.ui ? `http://${HOST}:${ports.ui}` : null, stop: server.kill };
    }
    const problem = server.isRunning() ? `was not ready after ${START_TIMEOUT_MS / 1000} s` : 'failed to start';
    await server.kill();
    const log = await readFile(logFile, 'utf8');
    // Another program can take a port between our choosing it and the server's binding it.
    if (PORT_TAKEN.test(log) && attempt < PORT_ATTEMPTS) continue;
    const tail = log.trim().split('\n').slice(-15).join('\n').slice(-3000);
    throw new BridleError('setup_failed', `Temporal (${binary}) ${problem}. The end of ${logFile}:\n${tail}`);
  }
}

async function choosePorts(ui: boolean, preferUsual: boolean, grpc?: number): Promise<Ports> {
  const choose = (usual: number) => getPort({ host: HOST, port: preferUsual ? usual : undefined });
  return { grpc: grpc ?? (await choose(USUAL_PORTS.grpc)), ui: ui ? await choose(USUAL_PORTS.ui) : null };
}

/**
 * The server creates its tables only when the file is missing, so a first start that is cut short would spoil the
 * file for good. Such a file holds no work yet, and is discarded.
 */
async function prepareDatabase(folder: string): Promise<() => Promise<void>> {
  const database = join(folder, DATABASE);
  const unfinished = join(folder, 'first-start');
  if (existsSync(unfinished)) {
    await Promise.all(['', '-wal', '-shm', '-journal'].map((suffix) => rm(database + suffix, { force: true })));
  } else if (!existsSync(database)) {
    await writeFile(unfinished, '');
  }
  return () => rm(unfinished, { force: true });
}

function databaseArgument(folder: string): string {
  return `--db-filename=${join(folder, DATABASE)}`;
}

function serverArguments(folder: string, ports: Ports, searchAttributes: string[]): string[] {
  return [
    'server',
    'start-dev',
    // The absolute path lets `killOrphan` recognise this server. The later, relative one is what the server opens: it
    // puts the name in a URI unescaped, where a `#`, `?` or `%` in a folder's name would lead to another file.
    databaseArgument(folder),
    `--db-filename=${DATABASE}`,
    `--ip=${HOST}`,
    `--port=${ports.grpc}`,
    ports.ui ? `--ui-port=${ports.ui}` : '--headless',
    ...SPEED_SETTINGS,
    ...ONE_PARTITION,
    '--dynamic-config-value=matching.enableFairness=true',
    ...searchAttributes.map((name) => `--search-attribute=${name}=Keyword`),
  ];
}

/** The banner comes after the namespace and search attributes are set up. An open port might be another server's. */
async function becomesReady(server: TetheredProcess, logFile: string, ports: Ports): Promise<boolean> {
  const banner = new RegExp(`Server:\\s+\\S+:${ports.grpc}\\s`);
  const deadline = Date.now() + START_TIMEOUT_MS;
  while (server.isRunning() && Date.now() < deadline) {
    if (banner.test(await readFile(logFile, 'utf8'))) return true;
    await sleep(15);
  }
  return false;
}

/** `--search-attribute` has effect only when the database is new. */
async function addLaterAttributes(address: string, names: string[]): Promise<void> {
  const connection = Connection.lazy({ address, channelArgs: { 'grpc.enable_http_proxy': 0 } });
  await ensureSearchAttributes(connection, 'default', names).finally(() => connection.close());
}
