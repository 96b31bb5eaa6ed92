/** The member of a tool's context through which the search reaches its session. */
export const FIND = Symbol.for('bridle.findTools');

/** Gives the aliases of the tools that match, best first. */
export type Find = (query: string) => Promise<string[]>;
