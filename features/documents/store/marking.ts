import type { PrivateValue } from '../../../privacy/schema.ts';
import { safeExcerpt } from '../private.ts';
import { refId } from '../schema.ts';
import type { VersionReader } from './versions.ts';

/** A shelf that tells of the private values of every document that is read or found on it. */
export function marking(versions: VersionReader, mark: (value: PrivateValue) => void): VersionReader {
  const read: VersionReader['read'] = async (refs) => {
    const records = await versions.read(refs);
    for (const value of records.flatMap((record) => record.private ?? [])) mark(value);
    return records;
  };
  return {
    ...versions,
    read,
    async find(filter) {
      const { items, next } = await versions.find(filter);
      const records = await read(items.map(({ key, version }) => ({ key, version })));
      const shown = items.flatMap((item) => {
        const record = records.find((each) => refId(each) === refId(item));
        return record ? { ...item, excerpt: safeExcerpt(record, item.excerpt) } : [];
      });
      return { items: shown, next };
    },
  };
}
