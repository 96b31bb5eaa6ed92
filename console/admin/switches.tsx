import { useMutation, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import type { KillSwitch } from '../../client/index.ts';
import { hasRole, useAccount, useInstallation } from '../data/account.ts';
import { Badge } from '../ui/badge.tsx';
import { Field, Form, textIn } from '../ui/controls.tsx';
import { Dialog, SubmitRow } from '../ui/dialog.tsx';
import { Section } from '../ui/layout.tsx';
import { NeedsConnection, NeedsRole } from '../ui/needs.tsx';
import { Loaded } from '../ui/states.tsx';
import { Ago } from '../ui/time.tsx';

const REFRESH_MS = 2000;

const GENERAL = [
  { target: 'auto_approval', name: 'Auto-approval', effect: 'While it is off, a person decides every proposal.' },
  { target: 'egress', name: 'Egress', effect: 'While it is off, no tool sends anything outside.' },
];

export function Switches() {
  const { api } = useAccount();
  const query = useQuery({ queryKey: ['switches'], queryFn: api.switches.list, refetchInterval: REFRESH_MS });
  const known = useInstallation().data?.tools ?? [];
  return (
    <Loaded query={query}>
      {({ items }) => {
        const set = (target: string) => items.find((each) => each.target === target);
        const tools = [
          ...new Set([...known, ...items.flatMap(({ target }) => /^tool:(.*)/s.exec(target)?.[1] ?? [])]),
        ].sort();
        return (
          <>
            <NeedsRole of={['admin']} to="Changing a switch">
              <p className="soft">A switch holds for the whole tenant, on every worker.</p>
            </NeedsRole>
            <div className="card">
              {GENERAL.map((each) => (
                <Switch key={each.target} {...each} latest={set(each.target)} />
              ))}
            </div>
            {tools.length > 0 && (
              <Section title="Tools">
                <div className="card">
                  {tools.map((name) => (
                    <Switch key={name} target={`tool:${name}`} name={name} latest={set(`tool:${name}`)} />
                  ))}
                </div>
              </Section>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

function Switch({
  target,
  name,
  effect,
  latest,
}: {
  target: string;
  name: string;
  effect?: string;
  latest?: KillSwitch;
}) {
  const { api, cache, actor } = useAccount();
  const off = latest?.off ?? false;
  // What was asked for is fixed when the dialog opens, whatever another admin does meanwhile.
  const [wanted, setWanted] = useState<'on' | 'off'>();
  const change = useMutation({
    mutationFn: (form: FormData) => api.switches.set({ target, off: wanted === 'off', reason: textIn(form, 'reason') }),
    onSuccess: () => cache.invalidateQueries({ queryKey: ['switches'] }).then(() => setWanted(undefined)),
  });
  return (
    <div className="line">
      <span className="grow">
        <strong>{name}</strong>
        <small className="block">
          {latest ? (
            <>
              Switched {off ? 'off' : 'on'} by {latest.actor} <Ago at={latest.at} />
              {latest.reason && `: “${latest.reason}”`}
            </>
          ) : (
            effect
          )}
        </small>
      </span>
      {off && <Badge tone="bad">Off</Badge>}
      <button
        type="button"
        role="switch"
        className="switch"
        aria-label={name}
        aria-checked={!off}
        disabled={!hasRole(actor, ['admin'])}
        onClick={() => setWanted(off ? 'on' : 'off')}
      />
      {wanted && (
        <Dialog title={`Switch ${name} ${wanted}?`} onClose={() => setWanted(undefined)}>
          <Form onSend={change.mutate}>
            <NeedsConnection to="A switch">
              <Field label="Reason (optional)">
                <input name="reason" maxLength={1000} autoComplete="off" />
              </Field>
              <SubmitRow of={change} look={wanted === 'off' ? 'danger' : 'primary'}>
                Switch {wanted}
              </SubmitRow>
            </NeedsConnection>
          </Form>
        </Dialog>
      )}
    </div>
  );
}
