export function prose(page: number, chars: number): string;
