// This is kept apart from identity.ts, so that a client command need not load the schemas.

/** The tenant of the keys that a new installation starts with. */
export const DEFAULT_TENANT = 'default';
