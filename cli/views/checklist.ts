import type { Finding } from '../../config/finding.ts';
import { dim, green, lines, red, type Text, yellow } from '../text.ts';
import { columns } from './layout.ts';

const MARKS: Record<Finding['status'], Text> = { ok: green('✓'), note: yellow('-'), failed: red('✗') };

export function checklist(findings: Finding[]): Text {
  return columns(
    findings.map(({ check, status, detail, fix }) => [[MARKS[status], ' ', check], lines(detail, fix && dim(fix))]),
  );
}
