// Text parts, of which one at a time may be a draft that is still being written or checked.
import { replyOf } from '../../core/types/transcript.ts';
import type { Delta } from '../../store/deltas.ts';
import type { Chunk, TextPart } from './protocol.ts';

/** The protocol cannot take text back, so a page that shows every text part shows this after it. */
const WITHDRAWN = '\n\n(This draft was withdrawn.)\n\n';

interface Draft {
  id: string;
  attempt: number;
  /** All that the model has written, and how much of it the client has. */
  written: string;
  shown: string;
}

/** Holds back what may turn out to be reasoning, which the reply will not have. */
function showable(written: string): string {
  const text = replyOf([{ type: 'text', text: written }]);
  return text.startsWith('<think>') || '<think>'.startsWith(text) ? '' : text;
}

export function textWriter() {
  let draft: Draft | undefined;
  const id = 'draft';

  function* withdraw(): Generator<Chunk> {
    if (draft?.shown) {
      yield { type: 'text-delta', id, delta: WITHDRAWN };
      yield { type: 'text-end', id, providerMetadata: { bridle: { role: 'assistant', withdrawn: true } } };
    }
    draft = undefined;
  }

  return {
    withdraw,
    draftId: () => draft?.id,
    position: () => ({ attempt: draft?.attempt ?? 0, start: draft?.written.length ?? 0 }),

    *extend(draftId: string, deltas: Delta[]): Generator<Chunk> {
      for (const { attempt, start, text } of deltas) {
        if (draft?.attempt !== attempt) yield* withdraw();
        draft ??= { id: draftId, attempt, written: '', shown: '' };
        // A batch was lost. The finished text fills the gap.
        if (start !== draft.written.length) return;
        draft.written += text;
        const delta = showable(draft.written).slice(draft.shown.length);
        if (!delta) continue;
        if (!draft.shown)
          yield { type: 'text-start', id, providerMetadata: { bridle: { role: 'assistant', draft: true } } };
        draft.shown += delta;
        yield { type: 'text-delta', id, delta };
      }
    },

    /** Finishes the draft, if this is what became of it. */
    *write(key: string, { text, providerMetadata }: TextPart): Generator<Chunk> {
      if (providerMetadata.bridle.role === 'assistant') {
        if (draft?.shown && text.startsWith(draft.shown)) {
          const delta = text.slice(draft.shown.length);
          draft = undefined;
          if (delta) yield { type: 'text-delta', id, delta };
          return yield { type: 'text-end', id, providerMetadata };
        }
        yield* withdraw();
      }
      yield { type: 'text-start', id: key, providerMetadata };
      yield { type: 'text-delta', id: key, delta: text };
      yield { type: 'text-end', id: key, providerMetadata };
    },
  };
}
