import type { Row } from '../report.ts';
import { cost, growth, kills, startStage } from './scripts.ts';

export const BULK_PARTS = ['cost', 'growth', 'kills'];

export async function bulk({ only, seed }: { only: string[]; seed: number }): Promise<Row[]> {
  const rows: Row[] = [];
  const ofScripts = Object.entries({ cost, growth, kills }).filter(([name]) => only.includes(name));
  if (ofScripts.length > 0) {
    const stage = await startStage();
    try {
      for (const [, part] of ofScripts) rows.push(...(await part(stage, seed)));
    } finally {
      await stage.stop();
    }
  }
  return rows;
}
