import type { Budgets, SessionBudgets } from '../../client/index.ts';
import type { Remote } from '../program.ts';
import { lines } from '../text.ts';
import { budgetTable, pauseView } from '../views/budgets.ts';
import { count } from '../views/layout.ts';

interface Whose {
  session?: string;
  subject?: string;
}

export async function show(
  { output, connection }: Remote,
  { session, subject, day }: Whose & { day?: string },
): Promise<void> {
  const { budgets } = connection.as('operator');
  const found: Budgets | SessionBudgets = session
    ? await budgets.ofSession(session)
    : await budgets.get({ subjectId: subject, day });
  output.result(found, budgetTable(found));
}

type RaiseOptions = Whose & { usd?: number; tokens?: number; steps?: number; seconds?: number; reason?: string };

export async function raise({ output, connection }: Remote, options: RaiseOptions): Promise<void> {
  const { session, subject: subjectId, usd, tokens, steps, seconds, reason } = options;
  const caps = { usd, tokens, steps, timeMs: seconds === undefined ? undefined : seconds * 1000 };
  const { budgets } = connection.as('admin');
  const raised = session
    ? await budgets.raiseSession(session, { caps, reason })
    : await budgets.raise({ subjectId, caps, reason });
  const held =
    'held' in raised ? raised.held : raised.exhausted ? [{ ...raised.exhausted, sessionId: `${session}` }] : [];
  output.result(
    raised,
    lines(
      budgetTable(raised),
      'resumed' in raised && `Resumed ${count(raised.resumed, 'session')}.`,
      ...held.map(({ sessionId: id, ...cap }) => lines(`Session ${id}`, pauseView({ id, subjectId }, cap))),
    ),
  );
}
