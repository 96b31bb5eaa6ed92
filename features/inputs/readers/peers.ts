import { BridleError } from '../../../values/errors.ts';

export const missing = (purpose: string, name: string) =>
  new BridleError('setup_failed', `${purpose} needs \`npm install ${name}\``);

function load<Module>(purpose: string, name: string, loading: Promise<Module>): Promise<Module> {
  return loading.catch(() => Promise.reject(missing(purpose, name)));
}

/** The heavy libraries, which are optional peers. */
export const peers = {
  sharp: async () => (await load('Reading an image', 'sharp', import('sharp'))).default,
  pdf: () => load('Reading a PDF', 'unpdf', import('unpdf')),
  sheetjs: () => load('Reading an XLSX file', '@e965/xlsx', import('@e965/xlsx')),
  canvas: () => load('Showing a PDF, or reading a scanned one,', '@napi-rs/canvas', import('@napi-rs/canvas')),
  tesseract: async () => (await load('OCR', 'tesseract.js @tesseract.js-data/eng', import('tesseract.js'))).default,
};
