import type { BulkPage, BulkResult } from '../resources/bulk.ts';
import type { Transport } from './http.ts';

/** Asks until no page is left, and adds the answers up. */
export async function inBulk(http: Transport, path: string, filter: object): Promise<BulkResult> {
  const result: BulkResult = { done: 0, left: [] };
  let cursor: string | undefined;
  do {
    const page = await http.post<BulkPage>(path, { ...filter, cursor });
    result.done += page.done;
    result.left.push(...page.left);
    cursor = page.next ?? undefined;
  } while (cursor);
  return result;
}
