// The releases that carry their own types (1.6.0 and later) crash Node 20 as they load.
declare module 'fs-native-extensions' {
  export function tryLock(fd: number): boolean;
  export function waitForLock(fd: number): Promise<void>;
}
