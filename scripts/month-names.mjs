// Writes privacy/month-names.ts from this runtime's CLDR. The table is committed, as a replay must not depend on the runtime.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

const LOCALES = 'en de es pt fr it nl sv da nb fi pl cs sk hu ro tr id ru uk el ar he hi'.split(' ');

/** As they stand in a date, in full and short. Where two languages differ, the earlier one wins. */
function monthNames() {
  const names = new Map([['sept', 9]]);
  for (const length of ['long', 'short']) {
    for (const locale of LOCALES) {
      const format = new Intl.DateTimeFormat(locale, { day: 'numeric', month: length, timeZone: 'UTC' });
      for (let month = 1; month <= 12; month++) {
        const parts = format.formatToParts(Date.UTC(2000, month - 1));
        const name =
          parts
            .find(({ type }) => type === 'month')
            ?.value.toLowerCase()
            .replace('.', '') ?? '';
        if (!names.has(name)) names.set(name, month);
      }
    }
  }
  return names;
}

const all = [...monthNames()];
const lines = Array.from({ length: 12 }, (_, index) =>
  all
    .filter(([, month]) => month === index + 1)
    .map(([name]) => name)
    .join('|'),
);
writeFileSync(
  join(import.meta.dirname, '../privacy/month-names.ts'),
  `// Written by scripts/month-names.mjs from CLDR ${process.versions.cldr}, © Unicode, Inc., under the Unicode License v3.\n` +
    `export const MONTH_NAMES = [\n${lines.map((line) => `  '${line}',\n`).join('')}];\n`,
);
