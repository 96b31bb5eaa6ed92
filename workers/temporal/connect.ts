import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { isGrpcServiceError } from '@temporalio/client';
import { NativeConnection, type TLSConfig } from '@temporalio/worker';
import { BridleError, UnreachableError } from '../../values/errors.ts';
import { temporalProxy } from '../proxy.ts';

export interface TemporalTarget {
  address: string;
  namespace: string;
  tls?: TLSConfig | boolean;
  apiKey?: string;
  /** Where people open Temporal's UI. */
  ui: string | null;
}

type Services = Pick<NativeConnection, 'workflowService' | 'operatorService'>;

const GRPC = { invalidArgument: 3, notFound: 5, alreadyExists: 6, denied: 7, unimplemented: 12, unauthenticated: 16 };
const INDEXED_VALUE_TYPE_KEYWORD = 2;
const CONNECT_TIMEOUT_MS = 15_000;
/** A server caches its search attributes for up to a minute. */
const ATTRIBUTE_TIMEOUT_MS = 75_000;

/** The server that Temporal's standard variables name, or undefined when TEMPORAL_ADDRESS is not set. */
export function temporalFromEnvironment(env: NodeJS.ProcessEnv): TemporalTarget | undefined {
  if (!env.TEMPORAL_ADDRESS) return undefined;
  return {
    address: env.TEMPORAL_ADDRESS,
    namespace: env.TEMPORAL_NAMESPACE || 'default',
    tls: tlsFromEnvironment(env),
    apiKey: env.TEMPORAL_API_KEY || undefined,
    ui: env.TEMPORAL_UI_URL?.replace(/\/+$/, '') || null,
  };
}

/** An API key or any certificate setting turns TLS on, unless TEMPORAL_TLS turns it off. */
function tlsFromEnvironment(env: NodeJS.ProcessEnv): TLSConfig | boolean {
  const wanted = env.TEMPORAL_TLS?.toLowerCase();
  if (wanted === 'false' || wanted === '0') return false;
  if (wanted && wanted !== 'true' && wanted !== '1') {
    throw new BridleError('invalid_config', `TEMPORAL_TLS must be true or false, not "${env.TEMPORAL_TLS}".`);
  }
  const crt = readPem(env, 'TEMPORAL_TLS_CLIENT_CERT');
  const key = readPem(env, 'TEMPORAL_TLS_CLIENT_KEY');
  if (!crt !== !key) {
    throw new BridleError(
      'invalid_config',
      'Set both TEMPORAL_TLS_CLIENT_CERT_PATH and TEMPORAL_TLS_CLIENT_KEY_PATH (or their _DATA forms), or neither.',
    );
  }
  const tls = {
    clientCertPair: crt && key ? { crt, key } : undefined,
    serverRootCACertificate: readPem(env, 'TEMPORAL_TLS_SERVER_CA_CERT'),
    serverNameOverride: env.TEMPORAL_TLS_SERVER_NAME || undefined,
  };
  return Object.values(tls).some(Boolean) ? tls : Boolean(wanted || env.TEMPORAL_API_KEY);
}

function readPem(env: NodeJS.ProcessEnv, name: string): Buffer | undefined {
  const data = env[`${name}_DATA`];
  const path = env[`${name}_PATH`];
  if (data && path) throw new BridleError('invalid_config', `Set ${name}_DATA or ${name}_PATH, not both.`);
  if (data) return Buffer.from(data);
  try {
    return path ? readFileSync(path) : undefined;
  } catch (error) {
    throw new BridleError('invalid_config', `Cannot read ${name}_PATH: ${(error as Error).message}`);
  }
}

/** Connects, and checks that the namespace is there. Workers and clients share the result, as eager start requires. */
export async function connectTemporal({ address, namespace, tls, apiKey }: TemporalTarget): Promise<NativeConnection> {
  let connection: NativeConnection | undefined;
  try {
    connection = await NativeConnection.connect({ address, tls, apiKey, proxy: await temporalProxy(address) });
    const { workflowService } = connection;
    await connection.withDeadline(Date.now() + CONNECT_TIMEOUT_MS, () =>
      workflowService.describeNamespace({ namespace }),
    );
    return connection;
  } catch (error) {
    await connection?.close();
    const explained = explainConnectFailure(error, address, namespace);
    const isRefused = hasStatus(error, GRPC.notFound, GRPC.denied, GRPC.unauthenticated);
    throw isRefused ? new BridleError('setup_failed', explained) : new UnreachableError(explained);
  }
}

function explainConnectFailure(error: unknown, address: string, namespace: string): string {
  if (hasStatus(error, GRPC.notFound)) {
    return (
      `Temporal at ${address} has no namespace "${namespace}". Correct TEMPORAL_NAMESPACE, or run ` +
      `\`temporal operator namespace create --namespace ${namespace}\`.`
    );
  }
  if (hasStatus(error, GRPC.denied, GRPC.unauthenticated)) {
    return (
      `Temporal at ${address} refused access to namespace "${namespace}". ` +
      'Check TEMPORAL_NAMESPACE, and TEMPORAL_API_KEY or the client certificate.'
    );
  }
  return (
    `Cannot reach Temporal at ${address}. Check that it is running, and check TEMPORAL_ADDRESS and the TLS ` +
    `settings. Without TEMPORAL_ADDRESS, \`bridle dev\` starts a server of its own. Cause: ${(error as Error).message}`
  );
}

/**
 * Registers those of the Keyword attributes that are missing, and waits until the server accepts them. False when some
 * are missing and these credentials may not add them, as on Temporal Cloud. Concurrent requests for one name each use
 * up one of Temporal's few columns, so `alone` must keep out other processes.
 */
export async function ensureSearchAttributes(
  connection: Services,
  namespace: string,
  names: string[],
  alone: (work: () => Promise<boolean>) => Promise<boolean> = (work) => work(),
): Promise<boolean> {
  const findMissing = async () => {
    const known = await Promise.all(names.map((name) => isSearchable(connection, namespace, name)));
    return names.filter((_, index) => !known[index]);
  };
  return (await findMissing()).length === 0 || alone(() => registerMissing(connection, namespace, findMissing));
}

async function registerMissing(
  connection: Services,
  namespace: string,
  findMissing: () => Promise<string[]>,
): Promise<boolean> {
  let missing = await findMissing();
  for (const name of missing) {
    if (!(await register(connection, namespace, name))) return false;
  }
  const deadline = Date.now() + ATTRIBUTE_TIMEOUT_MS;
  while (missing.length > 0) {
    if (Date.now() > deadline) {
      throw new BridleError(
        'setup_failed',
        `Temporal does not accept ${missing.join(', ')} as Keyword search attributes in namespace "${namespace}".`,
      );
    }
    await sleep(100);
    missing = await findMissing();
  }
  return true;
}

/** Asks by a query, since Temporal Cloud has no operator service to list attributes with. */
async function isSearchable(connection: Services, namespace: string, name: string): Promise<boolean> {
  try {
    await connection.workflowService.countWorkflowExecutions({ namespace, query: `\`${name}\` = "probe"` });
    return true;
  } catch (error) {
    if (hasStatus(error, GRPC.invalidArgument, GRPC.denied)) return false;
    throw error;
  }
}

async function register(connection: Services, namespace: string, name: string): Promise<boolean> {
  try {
    const searchAttributes = { [name]: INDEXED_VALUE_TYPE_KEYWORD };
    await connection.operatorService.addSearchAttributes({ namespace, searchAttributes });
    return true;
  } catch (error) {
    if (hasStatus(error, GRPC.alreadyExists)) return true;
    if (hasStatus(error, GRPC.denied, GRPC.unimplemented, GRPC.unauthenticated)) return false;
    throw new BridleError(
      'setup_failed',
      `Cannot add the search attribute ${name} to namespace "${namespace}": ${(error as Error).message}`,
    );
  }
}

function hasStatus(error: unknown, ...codes: number[]): boolean {
  return isGrpcServiceError(error) && codes.includes(error.code);
}
