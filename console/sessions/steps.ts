// Groups a session's events into the steps that a person would count.
import type { Mark } from '../../client/index.ts';
import type { CapUse, Shortfall } from '../../core/types/budget.ts';
import { describeCut } from '../../core/types/codes.ts';
import { capUseText, shortfallText } from '../budgets/wording.ts';
import { counted, moment, shortId, words } from '../ui/format.ts';
import { agentsOf } from './hand-offs.ts';
import { createRows, DRIVER, flag, type RowReader, type Step } from './rows.ts';

const READERS = Object.values(import.meta.glob<RowReader>('../*/timeline-rows.ts', { eager: true, import: 'readRow' }));

const WAITING = flag('warn', 'waiting_for_the_provider');
const NEEDS_CREDENTIALS = flag('warn', 'waits_for_credentials');
const nameOf = (type: string) => words(type.replace(/^(agent|openclaw|doc)\./, ''));

/** The judge's attempts belong to its question. */
const callerOf = (tier: string | undefined) => (tier === 'judge' ? 'judge' : 'model');
const ANSWERS = new Map([
  ['true', 'Yes'],
  ['false', 'No'],
  ['[]', 'None'],
]);

const isAttempt = (mark: Mark): mark is Mark<'agent.model_requested' | 'agent.model_failed'> =>
  mark.type === 'agent.model_requested' || mark.type === 'agent.model_failed';

/** A failure can have no request, as when it could not be masked, and the last request may have no failure yet. */
const attemptsIn = ({ marks, retries }: Step) =>
  retries + Number(marks.findLast(isAttempt)?.type === 'agent.model_requested');

function isForAnotherModel(mark: Mark, step: Step | undefined): boolean {
  const earlier = step?.marks.findLast(isAttempt)?.codes;
  if (!earlier || !isAttempt(mark) || mark.codes.tier === 'judge') return false;
  return earlier.model !== mark.codes.model || earlier.provider !== mark.codes.provider;
}

/** Gives each event's cost to the first row that has the event, so that the rows add up to the session's cost. */
function addCosts(steps: Step[]): void {
  const taken = new Set<Mark>();
  for (const step of steps) {
    const costs = step.marks.flatMap((mark) => (taken.has(mark) ? [] : (mark.costUsd ?? [])));
    for (const mark of step.marks) taken.add(mark);
    if (costs.length > 0) step.costUsd = costs.reduce((sum, usd) => sum + usd);
  }
}

export function stepsOf(marks: Mark[]): Step[] {
  const rows = createRows();
  const { steps, begun, add, join } = rows;
  const erased = marks.some(({ type }) => type === 'agent.session.erased');
  let lastReturned: Step | undefined;

  /** Ends the row of a model that is asked no further. An attempt that was yet to be made does not count. */
  function leaveModel(): void {
    const step = begun.get('model');
    if (!step) return;
    begun.delete('model');
    step.open = false;
    step.retries = Math.max(0, attemptsIn(step) - 1);
    if (step.flag === WAITING) Object.assign(step, { flag: flag('bad', 'no_answer'), detail: '' });
  }

  for (const mark of marks) {
    if (mark.type === 'agent.model_fell_back' || isForAnotherModel(mark, begun.get('model'))) leaveModel();
    if (READERS.some((read) => read(mark, rows))) continue;
    const detail = mark.excerpt ?? '';
    switch (mark.type) {
      case 'agent.session.requested':
        add(mark, 'session', 'Session started', { detail: `${mark.codes.agent}, by ${mark.codes.actor}` });
        break;
      case 'agent.session.started':
        steps[0]?.marks.push(mark);
        break;
      case 'agent.message_received':
      case 'agent.person_replied':
        add(mark, 'input', `${mark.codes.actor}`);
        break;
      case 'agent.history_imported':
        add(mark, 'session', 'Earlier conversation imported');
        break;
      case 'agent.handed_off':
        join(mark, mark.codes.callId, 'tool', '', { title: `Hand-off to ${mark.codes.to}`, detail: '' });
        break;
      case 'agent.call_paused': {
        const { callId, tool = '', awaits } = mark.codes;
        join(mark, callId, 'tool', tool, {
          flag: awaits === 'result' ? flag('warn', 'waits_for_the_client') : NEEDS_CREDENTIALS,
        });
        break;
      }
      case 'agent.credentials_supplied':
        for (const step of begun.values()) if (step.flag === NEEDS_CREDENTIALS) step.flag = undefined;
        add(mark, 'session', 'Credentials supplied', {
          detail: `${mark.codes.names?.join(', ')}, by ${mark.codes.actor}`,
        });
        break;
      case 'agent.child_requested':
        join(
          mark,
          `child ${mark.codes.callId}`,
          'tool',
          mark.codes.agent ? `Agent ${mark.codes.agent}` : 'Child session',
          {
            detail: shortId(`${mark.codes.childId}`),
          },
        );
        break;
      case 'agent.child_started':
      case 'agent.child_stopped':
      case 'agent.child_returned':
        join(mark, `child ${mark.codes.callId}`, 'tool', 'Child session', {
          detail: shortId(`${mark.codes.childId}`),
          open: mark.type !== 'agent.child_returned',
          ...(mark.type === 'agent.child_stopped' && { flag: flag('plain', 'stopped') }),
        });
        break;
      case 'agent.parent_answered':
        add(mark, 'session', 'Its parent has the result');
        break;
      case 'agent.turn.started':
        if (mark.codes.label) join(mark, 'prime', 'prime', 'Recall');
        else steps.at(-1)?.marks.push(mark);
        break;
      case 'agent.call_received':
        begun.set(
          `asked ${mark.codes.callId}`,
          add(mark, 'input', 'Call received', {
            detail: `from ${begun.get(DRIVER)?.caller ?? mark.codes.actor}`,
          }),
        );
        break;
      case 'agent.call_taken':
        join(mark, `asked ${mark.codes.callId}`, 'input', 'Call received', { open: false });
        break;
      case 'agent.context_primed':
        join(mark, 'prime', 'prime', 'Recall', { open: false, detail: detail || (erased ? '' : 'Nothing was primed') });
        break;
      case 'agent.model_requested':
        if (mark.codes.tier === 'judge') join(mark, 'judge', 'verify', 'Judge');
        else join(mark, 'model', 'model', `${mark.codes.model}`, { title: `${mark.codes.model}` });
        break;
      case 'agent.judge_asked':
        join(mark, 'judge', mark.codes.kind === 'request' ? 'model' : 'verify', `Judge: ${mark.codes.kind}`);
        break;
      case 'agent.judged': {
        const { kind, model, usage, costUsd, durationMs } = mark.codes;
        const tokens = usage ? usage.inputTokens + usage.outputTokens : undefined;
        const more = { open: false, detail: ANSWERS.get(detail) ?? detail, tokens, costUsd, durationMs };
        const step = join(mark, 'judge', 'verify', `Judge: ${kind}`, more);
        const gaveUp = !model && step.retries > 0;
        step.flag = gaveUp ? flag('bad', 'no_answer') : undefined;
        if (gaveUp) step.retries -= 1;
        break;
      }
      case 'agent.model_waiting': {
        const { tier, model = '', cause = '', until = '' } = mark.codes;
        join(mark, callerOf(tier), 'model', model, {
          detail: `${words(cause)}. It tries again until ${moment(until)}`,
          flag: WAITING,
        });
        break;
      }
      case 'agent.model_resumed':
        join(mark, begun.has('judge') ? 'judge' : 'model', 'model', 'Model');
        break;
      case 'agent.turn.withdrawn':
        add(mark, 'session', 'Turn withdrawn', { detail: 'The model is not shown it in later turns' });
        break;
      case 'agent.fallback_sent':
        add(mark, 'session', mark.codes.kind === 'delayed' ? 'Told of the delay' : 'Fallback sent');
        break;
      case 'agent.model_fell_back':
        add(mark, 'session', 'Fell back', {
          detail: `from ${mark.codes.from} to ${mark.codes.to}`,
          flag: flag('warn', mark.codes.cause),
        });
        break;
      case 'agent.anonymization_bypassed':
        add(mark, 'session', 'Sent unmasked', {
          detail: `to ${mark.codes.model}: ${words(`${mark.codes.reason}`).toLowerCase()}`,
        });
        break;
      case 'agent.budget_alert':
      case 'agent.budget_exhausted':
        add(mark, 'session', 'Budget', {
          detail:
            mark.type === 'agent.budget_alert'
              ? capUseText(mark.codes as CapUse)
              : shortfallText(mark.codes as Shortfall),
          flag: mark.type === 'agent.budget_alert' ? flag('warn', 'near_its_cap') : flag('bad', 'exhausted'),
        });
        break;
      case 'agent.model_failed':
        join(mark, callerOf(mark.codes.tier), 'model', `${mark.codes.model}`, {
          detail,
          flag: flag('bad', mark.codes.code),
        }).retries += 1;
        break;
      case 'agent.model_dead_lettered':
        join(mark, 'model', 'model', 'Model', { open: false, flag: flag('bad', 'dead_letter') }).retries -= 1;
        break;
      case 'agent.model_responded':
      case 'agent.context_compacted': {
        const { model: title = '', tier, route = '', usage, costUsd, durationMs } = mark.codes;
        const tokens = usage ? usage.inputTokens + usage.outputTokens : undefined;
        const routing = `${tier} tier, ${words(route).toLowerCase()}`;
        join(mark, 'model', 'model', title, {
          title,
          open: false,
          detail: routing,
          flag: undefined,
          tokens,
          costUsd,
          durationMs,
        });
        break;
      }
      case 'agent.tool_called':
      case 'agent.effect_started':
        join(mark, mark.codes.callId, 'tool', `${mark.codes.tool}`);
        break;
      case 'agent.tool_failed':
        join(mark, mark.codes.callId, 'tool', `${mark.codes.tool}`, {
          detail,
          flag: flag('bad', mark.codes.code),
        }).retries += 1;
        break;
      case 'agent.tool_dead_lettered': {
        const step = join(mark, mark.codes.callId, 'tool', `${mark.codes.tool}`, {
          open: false,
          flag: flag('bad', mark.codes.reason),
        });
        step.retries -= 1;
        break;
      }
      case 'agent.tool_returned': {
        const { callId, tool = '', ok, refused, source, durationMs } = mark.codes;
        const isFromClient = source === 'client';
        const success = isFromClient ? flag('plain', 'from_the_client') : undefined;
        lastReturned = join(mark, callId, 'tool', tool, {
          open: false,
          // Nothing measures a client's work or a wait, so it lasts from its first event to its last.
          durationMs: isFromClient || source === 'harness' ? undefined : durationMs,
          flag: ok ? success : flag('warn', refused ? 'refused' : 'error'),
        });
        break;
      }
      case 'agent.tool_cancelled':
        Object.assign(begun.get(`assess ${mark.codes.callId}`) ?? {}, { open: false });
        join(mark, mark.codes.callId, 'tool', `${mark.codes.tool}`, { open: false, flag: flag('plain', 'cancelled') });
        break;
      case 'agent.procedure_missed':
        add(mark, 'session', 'The procedure found nothing', { detail: `${mark.codes.procedure}` });
        break;
      case 'agent.procedure_chosen':
      case 'agent.leads_followed':
      case 'agent.reminded':
      case 'agent.look_ups_refreshed':
        steps.at(-1)?.marks.push(mark);
        break;
      case 'agent.call_added':
        add(mark, 'session', 'The harness makes a call', { detail: `${mark.codes.name}` });
        break;
      case 'agent.tool_refused':
        add(mark, 'tool', mark.codes.mended ? 'Call put off' : 'Call refused', {
          flag: flag(mark.codes.mended ? 'plain' : 'warn', mark.codes.code),
        });
        break;
      case 'openclaw.action_requested':
      case 'openclaw.action_assessed':
        join(mark, `assess ${mark.codes.callId}`, 'review', `${mark.codes.tool}`);
        break;
      case 'openclaw.action_proposed':
        begun.set(mark.codes.proposalId, join(mark, `assess ${mark.codes.callId}`, 'review', `${mark.codes.tool}`));
        break;
      case 'openclaw.action_revised':
        join(mark, mark.codes.proposalId, 'review', `${mark.codes.tool}`, { flag: flag('warn', 'waiting'), detail });
        break;
      case 'openclaw.action_held':
      case 'openclaw.action_confirmed':
      case 'openclaw.action_endorsed':
        join(mark, mark.codes.proposalId, 'review', `${mark.codes.tool}`, { flag: flag('warn', 'waiting') });
        break;
      case 'openclaw.action_reminded':
      case 'openclaw.action_escalated':
        join(mark, mark.codes.proposalId, 'review', `${mark.codes.tool}`, { flag: flag('warn', 'overdue') });
        break;
      case 'openclaw.action_approved':
      case 'openclaw.action_rejected':
      case 'openclaw.action_expired':
      case 'openclaw.action_withdrawn':
      case 'openclaw.action_shadowed': {
        const outcome = mark.type.replace('openclaw.action_', '');
        const tone = outcome === 'approved' ? 'good' : 'plain';
        join(mark, mark.codes.proposalId, 'review', `${mark.codes.tool}`, { open: false, flag: flag(tone, outcome) });
        break;
      }
      case 'openclaw.action_executed':
      case 'openclaw.action_failed':
        lastReturned?.marks.push(mark);
        break;
      case 'agent.verification_failed':
        add(mark, 'verify', 'Sent back', { flag: flag('warn', mark.codes.codes?.[0]) });
        break;
      case 'agent.replied':
        add(mark, 'verify', 'Reply', { flag: mark.codes.verified ? undefined : flag('warn', 'not_verified') });
        break;
      case 'agent.memory_learned':
        add(mark, 'learn', 'Learn', {
          detail: `${mark.codes.written?.length} written, ${counted(mark.codes.procedures?.length ?? 0, 'procedure')}, ${mark.codes.used?.length} used`,
        });
        break;
      case 'agent.turn.completed': {
        const { outcome, failure, cutShort } = mark.codes;
        for (const key of ['prime', 'model', 'judge', DRIVER].filter((each) => begun.has(each))) {
          const step = join(mark, key, 'model', '', { open: false });
          if (step.flag?.text === WAITING.text) Object.assign(step, { flag: flag('plain', outcome), detail: '' });
          if (key !== 'model' && key !== 'judge') continue;
          step.retries = Math.max(0, attemptsIn(step) - 1);
          step.flag ??= flag('plain', outcome);
        }
        if (outcome === 'replied' || outcome === 'served') steps.at(-1)?.marks.push(mark);
        else {
          const tone = failure ? 'bad' : cutShort ? 'warn' : 'plain';
          add(mark, 'session', 'Turn ended', {
            detail: cutShort ? describeCut(cutShort) : '',
            flag: flag(tone, failure ?? outcome),
          });
        }
        break;
      }
      case 'doc.projection_generated':
        add(mark, 'session', 'Document written');
        break;
      case 'agent.session.checkpoint':
        add(mark, 'session', 'Checkpoint', { detail: `Signed up to event ${mark.seq}` });
        break;
      default:
        add(
          mark,
          'session',
          nameOf(mark.type),
          'actor' in mark.codes && mark.codes.actor ? { detail: `by ${mark.codes.actor}` } : {},
        );
    }
  }
  addCosts(steps);
  const agents = agentsOf(marks);
  for (const step of steps) if (step.phase !== 'input' && step.phase !== 'session') step.agent = agents.get(step.seq);
  return steps;
}
