// Each of these connects as a harness would, changes nothing, and rejects with the error that start-up would give.
import { SILENT } from '../../core/logger.ts';
import { connectPostgres } from '../../store/postgres.ts';
import { installTemporalRuntime } from '../logging.ts';
import { connectTemporal, type TemporalTarget } from '../temporal/connect.ts';

export async function probePostgres(url: string): Promise<void> {
  await (await connectPostgres(url, SILENT)).close();
}

export async function probeTemporal(target: TemporalTarget): Promise<void> {
  installTemporalRuntime(SILENT);
  await (await connectTemporal(target)).close();
}
