// The public data sets, as memories and the questions that should find them.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { NewMemory } from '../../resources/memory.ts';

export interface Question {
  query: string;
  /** The refs that answer it. */
  expected: string[];
}

export interface Corpus {
  space: string;
  items: NewMemory[];
  questions: Question[];
}

interface Turn {
  dia_id: string;
  speaker: string;
  text: string;
  blip_caption?: string;
}

interface Conversation {
  sample_id: string;
  conversation: Record<string, string | Turn[]>;
  qa: { question: string; evidence: string[]; category: number }[];
}

/** Its questions have no answer in the conversation. */
const ADVERSARIAL = 5;

/** One memory for each turn, with the caption of its picture if it has one. */
export function readLocomo(folder: string): Corpus[] {
  const conversations: Conversation[] = JSON.parse(readFileSync(join(folder, 'locomo/conversations.json'), 'utf8'));
  return conversations.map(({ sample_id: space, conversation, qa }) => {
    const items = Object.entries(conversation).flatMap(([thread, turns]) =>
      (typeof turns === 'string' ? [] : turns).map(({ dia_id: ref, speaker, text, blip_caption: caption }) => ({
        ref,
        text: caption ? `${text} ${caption}` : text,
        thread,
        speaker,
        at: conversation[`${thread}_date_time`] as string,
      })),
    );
    const refs = new Set(items.map(({ ref }) => ref));
    const questions = qa
      .filter(({ category }) => category !== ADVERSARIAL)
      .map(({ question, evidence }) => ({
        query: question,
        expected: [...new Set(evidence.flatMap((ids) => ids.split(/[;,\s]+/)))].filter((ref) => refs.has(ref)),
      }));
    return { space, items, questions: questions.filter(({ expected }) => expected.length > 0) };
  });
}

function readLines<Line>(path: string): Line[] {
  return readFileSync(path, 'utf8')
    .split('\n')
    .filter((line) => line.trim())
    .map((line) => JSON.parse(line));
}

/** One procedure for each query, which has answered the training questions. The other questions are asked. */
export function readAdvising(folder: string): Corpus {
  const templates = readLines<{ template: number; sql: string }>(join(folder, 'advising/templates.jsonl'));
  const sqlOf = new Map(templates.map(({ template, sql }) => [template, sql]));
  const lines = readLines<{ split: string; question: string; template: number }>(
    join(folder, 'advising/questions.jsonl'),
  );
  return {
    space: 'advising',
    items: lines
      .filter(({ split }) => split === 'train')
      .map(({ question, template }) => ({
        ref: String(template),
        kind: 'procedure',
        text: sqlOf.get(template) ?? '',
        task: question,
      })),
    questions: lines
      .filter(({ split }) => split !== 'train')
      .map(({ question, template }) => ({ query: question, expected: [String(template)] })),
  };
}
