export const PAGE: number;
/** Each change that a book of `count` invoices needs, as `ID CENTS`. */
export function wrongAmong(count: number): string[];
export function changesIn(file: string, book: string): { change: string; key: string }[];
