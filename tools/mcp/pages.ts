const MAX_TOOLS = 500;
const MAX_PAGES = 500;

export interface Page {
  entries: unknown[];
  nextCursor?: string | null | undefined;
}

export interface ServerList {
  /** As the server sent them, unchecked. */
  entries: unknown[];
  /** Why there may be more, as the rest of a sentence about the server. */
  cutShort?: string;
}

/** Follows cursors. Past a loop or a bound, it keeps what it has read. */
export async function readAllPages(read: (cursor: string | undefined) => Promise<Page>): Promise<ServerList> {
  const followed = new Set<string>();
  let entries: unknown[] = [];
  let cursor: string | undefined;
  while (true) {
    const page = await read(cursor);
    entries = entries.concat(page.entries);
    if (entries.length > MAX_TOOLS) {
      return { entries: entries.slice(0, MAX_TOOLS), cutShort: `lists over ${MAX_TOOLS} tools; the rest are left out` };
    }
    if (typeof page.nextCursor !== 'string') return { entries };
    cursor = page.nextCursor;
    if (followed.has(cursor)) return { entries, cutShort: 'lists its tools in a loop; some may be missing' };
    followed.add(cursor);
    if (followed.size === MAX_PAGES)
      return { entries, cutShort: `lists over ${MAX_PAGES} pages; the rest are left out` };
  }
}
