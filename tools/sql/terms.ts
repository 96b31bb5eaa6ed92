import { parseTermsOptions, type SqlTermsOptions } from './options.ts';

const MAX_BYTES = 128_000_000;

/**
 * A loader for `privacy.terms`: every value that `query` returns, in a read-only transaction. It rejects rather than
 * give a part of the list.
 */
export function sqlTerms(options: SqlTermsOptions) {
  const { query, maxTerms, settings } = parseTermsOptions(options);
  return async ({ tenant, signal }: { tenant: string; signal: AbortSignal }): Promise<string[]> => {
    const connections = new (await import('./toolkit.ts')).Connections(settings);
    const caller = { tenant, signal, audience: 'operator', subject: undefined } as const;
    try {
      return await connections.transact(caller, 'read', async ({ run }) => {
        await run(`declare bridle_terms no scroll cursor for ${query}`, MAX_BYTES);
        const { rows, cut } = await run(`fetch ${maxTerms + 1} from bridle_terms`, MAX_BYTES);
        const cells = rows.flat();
        if (cut) throw new Error(`sqlTerms: the query returns over ${MAX_BYTES} bytes`);
        if (cells.length > maxTerms) throw new Error(`sqlTerms: the query returns over ${maxTerms} values (maxTerms)`);
        return cells.filter((cell) => cell !== null);
      });
    } finally {
      await connections.close();
    }
  };
}
