export function question(ledger: string, pages: number): string;
