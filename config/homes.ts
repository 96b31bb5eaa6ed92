import type { FileHandle } from 'node:fs/promises';
import { resolve } from 'node:path';

/** Node closes a file handle that nothing refers to, and the lock would go with it. */
export const heldLocks = new Map<FileHandle, string>();

/** The homes that this process holds, and the one that it would take by default. */
export const knownHomes = () => [...heldLocks.values(), resolve(process.env.BRIDLE_HOME || '.bridle')];
