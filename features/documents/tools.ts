import type { Tool } from '../../core/types/tool.ts';
import type { ToolOptions } from '../../tools/options.ts';
import { tool } from '../../tools/tool.ts';
import { DOCUMENT_READS } from './reads.ts';
import { documentEdit } from './requests.ts';

export interface DocumentToolOptions {
  /** Who decides on an edit. */
  review?: ToolOptions<unknown>['review'];
}

/** Six tools that read the documents in a session's data planes, and `doc_edit`, which changes one by proposal. */
export function documentTools({ review }: DocumentToolOptions = {}): Tool[] {
  const reads = Object.entries(DOCUMENT_READS).map(([name, { run, ...read }]) =>
    tool({ ...read, name, tier: 'read', run: (args, { documents }) => run(args, documents) }),
  );
  const edit = tool({
    name: 'doc_edit',
    tier: 'irreversible',
    description: 'Write the next version of a document, or a new one. A claim that you leave out is removed.',
    input: documentEdit,
    claims: 'claims',
    audiences: ['operator', 'federal'],
    idempotent: true,
    review,
    dryRun: (args, { documents }) => documents.preview(args),
    run: (args, { documents, idempotencyKey }) => documents.edit(args, idempotencyKey),
  });
  return [...reads, edit];
}
