import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { BridleError } from '../../../values/errors.ts';
import type { OcrSettings } from '../options.ts';
import { missing, peers } from './peers.ts';

/** Without a `langPath`, tesseract.js would download its data. */
function languageData({ languages, folder }: OcrSettings): { langPath: string; gzip: boolean } {
  if (folder) {
    const absent = languages.find((code) => !existsSync(join(folder, `${code}.traineddata`)));
    if (absent) throw new BridleError('setup_failed', `inputs.ocr.folder has no ${absent}.traineddata`);
    return { langPath: folder, gzip: false };
  }
  const name = `@tesseract.js-data/${languages[0]}`;
  try {
    return { langPath: join(dirname(createRequire(import.meta.url).resolve(name)), '4.0.0_best_int'), gzip: true };
  } catch {
    throw missing('OCR', name);
  }
}

type Read = (image: Uint8Array) => Promise<{ text: string; confidence: number }>;

export async function recognise(settings: OcrSettings, use: (read: Read) => Promise<void>): Promise<void> {
  const { createWorker, OEM } = await peers.tesseract();
  const worker = await createWorker(settings.languages, OEM.LSTM_ONLY, {
    ...languageData(settings),
    cacheMethod: 'none',
  });
  await use(async (image) => (await worker.recognize(Buffer.from(image), { rotateAuto: true })).data);
  await worker.terminate();
}
