import type { CellObject, WorkSheet } from '@e965/xlsx';
import { partsOf, tableRow, textOfPart } from './office.ts';
import { peers } from './peers.ts';

type SheetJs = Awaited<ReturnType<typeof peers.sheetjs>>;

interface Book {
  date1904: boolean;
  /** Its writer asks Excel to work out every formula, and may have stored 0 for each meanwhile. */
  isUncalculated: boolean;
}

/** SheetJS gives no code for a format that is built into one country's Excel, only the text of a stand-in. */
function formatOf({ z, w = '' }: CellObject): string {
  if (z !== undefined) return String(z);
  return /^\d+\/\d+\/\d+$/.test(w) ? 'm/d/yy' : /^\d+:\d\d/.test(w) ? 'h:mm:ss' : 'General';
}

/** As Excel shows it, but where that depends on the reader's country or on the width of the column. */
function shown(cell: CellObject, { SSF }: SheetJs, { date1904, isUncalculated }: Book): string {
  const { t: type, v: value, w: formatted, f: formula } = cell;
  // Programs that write a workbook leave its formulas for Excel to work out.
  if (formula && (type === 'z' || value === undefined || (value === 0 && isUncalculated)))
    return `=${formula} (not calculated)`;
  if (type === 'z') return '';
  if (type !== 'n' || typeof value !== 'number') return formatted ?? String(value ?? '');
  const format = formatOf(cell);
  const codes = format.replace(/"[^"]*"|\[[^\]]*\]|\\./g, '');
  if (SSF.is_date(format) && /d/i.test(codes) && /m/i.test(codes)) {
    const time = /s/i.test(codes) ? ' hh:mm:ss' : /h/i.test(codes) ? ' hh:mm' : '';
    return SSF.format(`yyyy-mm-dd${time}`, value, { date1904 }) || String(value);
  }
  // Excel keeps 15 digits.
  const text = (format !== 'General' && formatted?.trim()) || String(Number(value.toPrecision(15)));
  // Some formats show a loss by its colour alone.
  return value < 0 && /^[^;]*;\[(red|color)/i.test(format) && !/[-−(▲△]/.test(text) ? `-${text}` : text;
}

/** Only the rows and columns that have something in them, as a sheet's stated size may be a million rows. */
function tableOf(sheet: WorkSheet, sheetjs: SheetJs, book: Book): string[] {
  const rows = new Map<number, Map<number, string>>();
  const used = new Set<number>();
  for (const [address, cell] of Object.entries<CellObject>(sheet)) {
    if (address.startsWith('!')) continue;
    const comments = cell.c?.map(({ t }) => `[Comment: ${t}]`) ?? [];
    const text = [shown(cell, sheetjs, book), ...comments].join(' ').trim();
    if (!text) continue;
    const { r: row, c: column } = sheetjs.utils.decode_cell(address);
    rows.set(row, (rows.get(row) ?? new Map()).set(column, text));
    used.add(column);
  }
  const columns = [...used].sort((one, other) => one - other);
  return [...rows]
    .sort(([one], [other]) => one - other)
    .map(([, cells]) => tableRow(columns.map((column) => cells.get(column) ?? '')));
}

/** A table for each sheet that is not empty, then the text of any text boxes and diagrams. */
export async function readXlsx(content: Uint8Array): Promise<string[]> {
  const drawings = partsOf(content, /^xl\/(drawings\/drawing|diagrams\/data)\d*\.xml$/);
  const sheetjs = await peers.sheetjs();
  const options = { cellNF: true, sheetStubs: true, cellHTML: false };
  const { SheetNames, Sheets, Workbook } = sheetjs.read(content, options);
  const calculation = (Workbook as { CalcPr?: { fullCalcOnLoad?: string } } | undefined)?.CalcPr;
  const book = {
    date1904: !!Workbook?.WBProps?.date1904,
    isUncalculated: /^(1|true)$/.test(calculation?.fullCalcOnLoad ?? ''),
  };
  const tables = SheetNames.flatMap((name, index) => {
    const sheet = Sheets[name];
    if (!sheet) throw new Error(`its sheet "${name}" cannot be read`);
    const rows = tableOf(sheet, sheetjs, book);
    const hidden = Workbook?.Sheets?.[index]?.Hidden ? ' (hidden)' : '';
    return rows.length > 0 ? [[`Sheet "${name}"${hidden}:`, ...rows].join('\n')] : [];
  });
  const drawn = [...drawings.values()].map((root) => textOfPart(root)).filter(Boolean);
  return [...tables, ...drawn.map((text) => `Drawn on a sheet:\n${text}`)];
}
