// Module hooks. Node.js never forgets an ES module, so each load of the config imports its local files under new URLs.
import type { InitializeHook, ResolveHook } from 'node:module';
import { fileURLToPath } from 'node:url';
import type { MessagePort } from 'node:worker_threads';

export interface HookData {
  /** Its one item counts the loads. */
  loads: Int32Array;
  /** Is sent the path of each local file that is imported. */
  imported: MessagePort;
}

/** It is outside `node_modules` if the package is linked. */
const OWN_CODE = fileURLToPath(new URL('../..', import.meta.url));

/** Whether a file is the project's own: neither a package's nor Bridle's. */
export const isLocal = (path: string) => !/[\\/]node_modules[\\/]/.test(path) && !path.startsWith(OWN_CODE);

let data: HookData;

export const initialize: InitializeHook<HookData> = (given) => {
  data = given;
};

export const resolve: ResolveHook = async (specifier, context, nextResolve) => {
  const resolved = await nextResolve(specifier, context);
  const url = new URL(resolved.url);
  if (url.protocol !== 'file:' || !isLocal(fileURLToPath(url))) return resolved;
  data.imported.postMessage(fileURLToPath(url));
  url.searchParams.set('load', String(Atomics.load(data.loads, 0)));
  return { ...resolved, url: url.href };
};
