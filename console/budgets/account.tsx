import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import type { Account, Amounts, Caps, Measure, Shortfall } from '../../core/types/budget.ts';
import { hasRole, useAccount } from '../data/account.ts';
import { Button, Field, Form, textIn } from '../ui/controls.tsx';
import { Dialog, SubmitRow } from '../ui/dialog.tsx';
import { counted } from '../ui/format.ts';
import { Section, Tile } from '../ui/layout.tsx';
import { NeedsConnection } from '../ui/needs.tsx';
import { Notice } from '../ui/states.tsx';
import { toast } from '../ui/toasts.tsx';
import { MEASURES, SCOPES, shortfallText } from './wording.ts';

const ALL = Object.keys(MEASURES) as Measure[];
/** The share of a cap at which the harness alerts. */
const NEAR = 0.8;

export function Exhausted({ of, action }: { of: Shortfall; action?: ReactNode }) {
  return (
    <Notice tone="warn" action={action}>
      <strong>Paused: its next model call would pass a cap.</strong> {shortfallText(of)}.
    </Notice>
  );
}

export function Meters({ caps, spent, held }: { caps: Caps; spent: Amounts; held?: Amounts }) {
  return (
    <div className="tiles">
      {ALL.map((measure) => {
        const { name, format, formatCap = format } = MEASURES[measure];
        const cap = caps[measure];
        const share = cap === undefined ? 0 : Math.min(1, cap > 0 ? spent[measure] / cap : 1);
        return (
          <Tile
            key={measure}
            name={name}
            value={format(spent[measure])}
            note={cap === undefined ? 'no cap' : `of ${formatCap(cap)}`}
          >
            {cap !== undefined && (
              <div className={`meter ${share >= 1 ? 'bad' : share >= NEAR ? 'warn' : ''}`}>
                <i style={{ width: `${share * 100}%` }} />
              </div>
            )}
            {held && held[measure] > 0 && <small>{format(held[measure])} reserved by calls under way</small>}
          </Tile>
        );
      })}
    </div>
  );
}

interface Props {
  account: Account;
  sessionId?: string;
  subjectId?: string | null;
  /** The cap that has paused the session, which may be another account's. */
  exhausted?: Shortfall | null;
}

export function AccountView(props: Props) {
  const { account, subjectId } = props;
  const { actor } = useAccount();
  const [raising, setRaising] = useState(false);
  const title = account.scope === 'subjectDay' ? `Customer ${subjectId}, today` : SCOPES[account.scope];
  const mayRaise = hasRole(actor, []) && Object.keys(account.caps).length > 0;
  return (
    <Section
      title={title}
      aside={
        mayRaise && (
          <Button aria-label={`Raise: ${title}`} onClick={() => setRaising(true)}>
            Raise
          </Button>
        )
      }
    >
      <Meters {...account} />
      {raising && <RaiseDialog {...props} title={title} onClose={() => setRaising(false)} />}
    </Section>
  );
}

function RaiseDialog({
  account: { scope, caps },
  sessionId = '',
  subjectId,
  exhausted,
  title,
  onClose,
}: Props & { title: string; onClose(): void }) {
  const { api, cache } = useAccount();
  const capped = ALL.flatMap((measure) =>
    caps[measure] === undefined ? [] : { measure, ...MEASURES[measure], now: caps[measure] / MEASURES[measure].per },
  );
  const raise = useMutation({
    async mutationFn(form: FormData): Promise<string> {
      const wanted = capped
        .map((each) => ({ ...each, next: Number(form.get(each.measure)) }))
        .filter(({ next, now }) => next !== now);
      const body = {
        caps: Object.fromEntries(wanted.map(({ measure, next, per }) => [measure, next * per])),
        reason: textIn(form, 'reason'),
      };
      if (scope === 'session') {
        const after = await api.budgets.raiseSession(sessionId, body);
        return after.exhausted ? 'Raised, but a cap still holds the session' : 'Raised';
      }
      const { resumed, held } = await api.budgets.raise({
        ...body,
        subjectId: (scope === 'subjectDay' && subjectId) || undefined,
      });
      const outcome = resumed > 0 ? `Raised, and resumed ${counted(resumed, 'session')}` : 'Raised';
      return held.length > 0 ? `${outcome}, but a cap still holds ${counted(held.length, 'session')}` : outcome;
    },
    onSuccess(outcome) {
      toast(outcome);
      onClose();
      void cache.invalidateQueries();
    },
  });
  return (
    <Dialog title={`Raise: ${title}`} onClose={onClose}>
      <Form onSend={raise.mutate}>
        <NeedsConnection to="A raise">
          <p className="soft">This also resumes whatever these caps have paused.</p>
          {exhausted && <Exhausted of={exhausted} />}
          {capped.map(({ measure, name, unit, now }) => (
            <Field key={measure} label={`${name}, in ${unit}`}>
              <input name={measure} type="number" required step="any" min={now} defaultValue={now} />
            </Field>
          ))}
          <Field label="Reason (optional)">
            <input name="reason" maxLength={2000} autoComplete="off" />
          </Field>
          <SubmitRow of={raise}>Raise and resume</SubmitRow>
        </NeedsConnection>
      </Form>
    </Dialog>
  );
}
