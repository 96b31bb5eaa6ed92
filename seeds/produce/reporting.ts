// How the script answers a question about many orders. It knows no report but those that its context names.
import type { ScriptedReply, ScriptedRequest } from '../../testing/index.ts';
import type { Report } from './reports.ts';
import { call, resultOf } from './results.ts';

const REMEMBERED = /^\[e\d+\] \(procedure, from run_report\) "(.*): run_report with reportId (\w+)"$/gm;
const WORDS_IN_COMMON = 2;

export const asksForReport = (input: string) => /^(which|show|list)\b/i.test(input);

export function answerFromReport({ input, results, messages }: ScriptedRequest): ScriptedReply {
  const rows = resultOf<object[]>(results, 'run_report');
  if (rows) {
    const described = rows.value.map((row) => Object.entries(row).map((cell) => cell.join(' ')));
    return described.map((cells) => `- ${cells.join(', ')} [${rows.label}]`).join('\n') || `None [${rows.label}].`;
  }
  const remembered = messages
    .flatMap((message) => (message.role === 'user' ? [...message.text.matchAll(REMEMBERED)] : []))
    .map(([, about = '', reportId = '']) => ({ reportId, about }));
  const listed = resultOf<Report[]>(results, 'list_reports');
  const meant = reportMeant(input, listed?.value ?? remembered);
  if (meant) return { calls: [call('run_report', { reportId: meant.reportId })] };
  if (!listed) return { calls: [call('list_reports', {})] };
  return [
    `No report matches. There are these [${listed.label}]:`,
    ...listed.value.map(({ about }) => `- ${about}`),
  ].join('\n');
}

/** The first four letters of each longer word, so that "trucks" meets "truck". */
const stemsOf = (text: string) => new Set(text.toLowerCase().match(/\b(?!that|were|with)[a-z]{4}/g));

function reportMeant(input: string, reports: Report[]): Report | undefined {
  const asked = [...stemsOf(input)];
  const overlap = ({ about }: Report) => asked.filter((stem) => stemsOf(about).has(stem)).length;
  return reports.filter((each) => overlap(each) >= WORDS_IN_COMMON).sort((a, b) => overlap(b) - overlap(a))[0];
}
