// The config file as `bridle dev` has it: loaded afresh each time, and watched with the local files that it imports.
import { once } from 'node:events';
import { readdirSync, statSync } from 'node:fs';
import { createRequire, register } from 'node:module';
import { dirname, extname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { MessageChannel, receiveMessageOnPort } from 'node:worker_threads';
import type { Config } from '../../config/config.ts';
import { withinTime } from '../../values/time.ts';
import { findConfigFile, loadConfigFile } from '../config-file.ts';
import { type HookData, isLocal } from './import-hooks.ts';

/** Polling sees a file that is renamed over, removed and put back, or on a mount that sends no events. */
const POLL_MS = 100;
const WIDE_POLL_MS = 300;
/** A config that awaits something for ever must not keep its fix from being loaded. */
const RELOAD_WITHIN_MS = 30_000;

const SOURCE_FILE = /\.([cm]?[jt]sx?|json)$/;
/** Bounds the cost of a poll in a large repository. */
const MAX_FOLDERS = 500;

export interface WatchedConfig {
  /** Runs the config and its local imports again. With `signal`, it gives up when that aborts or it takes too long. */
  load(signal?: AbortSignal): Promise<Config>;
  /** Until the next load, watches the source files around those too: the one to mend may never have loaded, or not exist. */
  watchWidely(): void;
  /** True once a file has changed since the last load began, and saving has stopped. False if `signal` aborts first. */
  changed(signal: AbortSignal): Promise<boolean>;
}

export function watchConfigFile(given?: string): WatchedConfig {
  const path = findConfigFile(given);
  const modules = trackLocalModules();
  const files = new Set(path ? [path] : []);
  let stamps = new Map<string, string>();
  let loadBegan = 0;
  let isWide = false;

  /** Whether any file differs from the last look, or from what the load may have read if this is the first. */
  function look(): boolean {
    for (const file of modules.loaded()) files.add(file);
    const watched = new Set([...files, ...(isWide ? sourcesAround(files) : [])]);
    const changed = [...watched].filter((file) => {
      const { stamp, changedAt } = stateOf(file);
      const before = stamps.get(file);
      stamps.set(file, stamp);
      return before === undefined ? changedAt >= loadBegan && changedAt <= Date.now() + 1 : before !== stamp;
    });
    return changed.length > 0;
  }

  return {
    load(signal) {
      modules.forget();
      loadBegan = Date.now();
      isWide = false;
      stamps = new Map([...files].map((file) => [file, stateOf(file).stamp]));
      const loading = loadConfigFile(path ?? given);
      return signal
        ? unlessAborted(
            signal,
            withinTime(RELOAD_WITHIN_MS, () => loading),
          )
        : loading;
    },
    watchWidely() {
      isWide = true;
    },
    async changed(signal) {
      const pause = (ms: number) => sleep(ms, true, { signal }).catch(() => false);
      while (!look()) if (!(await pause(isWide ? WIDE_POLL_MS : POLL_MS))) return false;
      do if (!(await pause(POLL_MS))) return false;
      while (look());
      return true;
    },
  };
}

async function unlessAborted<Result>(signal: AbortSignal, work: Promise<Result>): Promise<Result> {
  const settled = new AbortController();
  const aborted = once(signal, 'abort', { signal: settled.signal }).then(() => Promise.reject(signal.reason));
  return Promise.race([work, aborted]).finally(() => settled.abort());
}

/** TypeScript, CommonJS and JSON files are in `require`'s cache. Node.js imports other files itself, through the hooks. */
function trackLocalModules() {
  const { cache } = createRequire(import.meta.url);
  const { port1: heard, port2: imported } = new MessageChannel();
  const data: HookData = { loads: new Int32Array(new SharedArrayBuffer(4)), imported };
  register(`./import-hooks${extname(import.meta.url)}`, import.meta.url, { data, transferList: [imported] });
  // A native addon cannot be loaded twice.
  const cached = () => Object.keys(cache).filter((file) => isLocal(file) && !file.endsWith('.node'));
  return {
    /** Has those that were loaded since the last call. */
    *loaded(): Generator<string> {
      yield* cached();
      for (let next = receiveMessageOnPort(heard); next; next = receiveMessageOnPort(heard)) yield next.message;
    },
    forget(): void {
      for (const file of cached()) delete cache[file];
      Atomics.add(data.loads, 0, 1);
    },
  };
}

function stateOf(file: string): { stamp: string; changedAt: number } {
  try {
    const { ino, size, ctimeMs } = statSync(file);
    return { stamp: `${ino} ${size} ${ctimeMs}`, changedAt: ctimeMs };
  } catch {
    return { stamp: 'missing', changedAt: 0 };
  }
}

/** Those in and under the folders of `files`, nearest first. A `node_modules` stands for what is installed in it. */
function sourcesAround(files: Iterable<string>): string[] {
  const folders = new Set([...files].map((file) => dirname(file)));
  const found: string[] = [];
  for (const folder of folders) {
    for (const entry of entriesOf(folder).filter(({ name }) => !name.startsWith('.'))) {
      if (entry.name === 'node_modules' || SOURCE_FILE.test(entry.name)) found.push(join(folder, entry.name));
      else if (entry.isDirectory() && folders.size < MAX_FOLDERS) folders.add(join(folder, entry.name));
    }
  }
  return found;
}

function entriesOf(folder: string) {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
