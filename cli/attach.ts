import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import type { Client, NewAttachment } from '../client/index.ts';
import { modalitiesOf } from '../resources/media-types.ts';
import { messageOf } from '../values/text.ts';
import { CliError } from './failure.ts';

export interface AttachOptions {
  attach?: string[];
  scan?: string[];
  extract?: string;
}

/** Uploads the files. `extract` applies to those that are documents. */
export async function uploadAll({ artifacts }: Client, { attach = [], scan = [], extract }: AttachOptions) {
  const attachments: NewAttachment[] = [];
  for (const [index, path] of [...attach, ...scan].entries()) {
    const content = await readFile(path).catch((error) => {
      throw new CliError('usage', `Cannot read ${path}: ${messageOf(error)}`);
    });
    const { hash, name, mediaType } = await artifacts.upload(new File([content], basename(path))).catch((error) => {
      throw Object.assign(error, { message: `${path}: ${error.message}` });
    });
    const isDocument = index >= attach.length || modalitiesOf(mediaType)[0] === 'document';
    attachments.push({ hash, name, ...(isDocument && { modality: 'document', extract }) });
  }
  if (extract !== undefined && !attachments.some((each) => each.extract)) {
    throw new CliError('usage', '--extract needs a document: give one with --attach, or an image with --scan.');
  }
  return attachments.length > 0 ? attachments : undefined;
}
