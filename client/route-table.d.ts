// The type of `#route-table`, which scripts/build-route-table.mjs writes.
import type { RouteEntry } from '../api/route-calls.ts';

/** By the name of the client's method. */
export declare const ROUTES: Record<string, RouteEntry>;
export declare const CUSTOMER_ROUTES: Record<string, RouteEntry>;
/** From each feature that has a `client.ts`. */
export declare const SHORTCUTS: ((derived: object) => object)[];
