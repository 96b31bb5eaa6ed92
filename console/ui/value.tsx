// Shows what a tool or a model wrote. Every string stays text.

import { createContext, use, useState } from 'react';
import { firstLongNumber } from '../../values/numbers.ts';
import { Button } from './controls.tsx';
import { counted, visible } from './format.ts';

const SHOWN_ENTRIES = 50;
const SHOWN_CHARS = 20_000;
const MAX_DEPTH = 4;
const MAX_COLUMNS = 8;

/** Within it nothing is folded away, as for what a reviewer signs. */
export const Unfolded = createContext(false);

const isRecord = (value: unknown): value is Record<string, unknown> => typeof value === 'object' && value !== null;

export const pretty = (value: unknown) => JSON.stringify(value, null, 2) ?? '';

/** A tool's result is text, which is often JSON. A number too long for JavaScript keeps it text, so as not to change. */
export function parsed(text: string): unknown {
  try {
    return /^\s*[[{]/.test(text) && !firstLongNumber(text) ? JSON.parse(text) : text;
  } catch {
    return text;
  }
}

export function Text({ children: text, code }: { children: string; code?: boolean }) {
  const [whole, setWhole] = useState(use(Unfolded));
  const rest = whole ? 0 : text.length - SHOWN_CHARS;
  return (
    <span className={code ? 'prose code' : 'prose'}>
      {visible(rest > 0 ? text.slice(0, SHOWN_CHARS) : text)}
      {rest > 0 && <Button onClick={() => setWhole(true)}>Show {counted(rest, 'more character')}</Button>}
    </span>
  );
}

/** The names that a list's items all have, if it is a list of flat records. */
function columnsOf(value: unknown): string[] | undefined {
  if (!Array.isArray(value) || value.length < 2 || !isRecord(value[0]) || Array.isArray(value[0])) return undefined;
  const names = Object.keys(value[0]);
  const fits = (item: unknown) =>
    isRecord(item) && `${Object.keys(item)}` === `${names}` && !Object.values(item).some(isRecord);
  return names.length > 0 && names.length <= MAX_COLUMNS && value.every(fits) ? names : undefined;
}

export function Value({ of, depth = 0 }: { of: unknown; depth?: number }) {
  const [whole, setWhole] = useState(use(Unfolded));
  if (typeof of === 'string' && of) return <Text>{of}</Text>;
  const entries = isRecord(of) ? Object.entries(of) : [];
  if (entries.length === 0) return <code className="literal">{JSON.stringify(of)}</code>;
  if (depth >= MAX_DEPTH) return <Text code>{pretty(of)}</Text>;

  const shown = whole ? entries : entries.slice(0, SHOWN_ENTRIES);
  const columns = columnsOf(of);
  return (
    <>
      {columns ? (
        <Table label="Rows" columns={columns.map(visible)}>
          {shown.map(([place, item]) => (
            <tr key={place}>
              {Object.entries(item as object).map(([name, cell]) => (
                <td key={name}>
                  <Value of={cell} />
                </td>
              ))}
            </tr>
          ))}
        </Table>
      ) : (
        <dl className="value">
          {shown.map(([name, each]) => (
            <div key={name} className={isRecord(each) && Object.values(each).some(isRecord) ? 'nested' : undefined}>
              <dt>{Array.isArray(of) ? Number(name) + 1 : visible(name)}</dt>
              <dd>
                <Value of={each} depth={depth + 1} />
              </dd>
            </div>
          ))}
        </dl>
      )}
      {shown.length < entries.length && <Button onClick={() => setWhole(true)}>Show all {entries.length}</Button>}
    </>
  );
}

export function Table({ label, columns, children }: { label: string; columns: string[]; children: React.ReactNode }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <div className="table" tabIndex={0}>
      <table aria-label={label}>
        <thead>
          <tr>{columns.map((name) => (name ? <th key={name}>{name}</th> : <td key={name} />))}</tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

export function useJsonToggle() {
  const [asJson, setAsJson] = useState(false);
  return {
    asJson,
    toggle: (
      <Button look="quiet" aria-pressed={asJson} onClick={() => setAsJson(!asJson)}>
        JSON
      </Button>
    ),
    show: (value: unknown) => (
      <div className="card padded">{asJson ? <Text code>{pretty(value)}</Text> : <Value of={value} />}</div>
    ),
  };
}
