import { useInfiniteQuery, useMutation } from '@tanstack/react-query';
import { Plus } from 'lucide-react';
import { useState } from 'react';
import type { ApiKey, NewKey } from '../../client/index.ts';
import { useAccount } from '../data/account.ts';
import { Badge, Status } from '../ui/badge.tsx';
import { Button, Field, Form, Id, textIn } from '../ui/controls.tsx';
import { Dialog, SubmitRow } from '../ui/dialog.tsx';
import { words } from '../ui/format.ts';
import { BY_CURSOR } from '../ui/list.tsx';
import { NeedsConnection, NeedsRole } from '../ui/needs.tsx';
import { Failure, Loaded, Notice } from '../ui/states.tsx';
import { Ago, Countdown } from '../ui/time.tsx';

const REFRESH_MS = 5000;
const ROLES = ['operator', 'reviewer', 'auditor', 'admin'];
const LIVES = { '90d': 'In 90 days', '30d': 'In 30 days', '1d': 'In a day', '365d': 'In a year', '': 'Never' };

export function Keys() {
  return (
    <NeedsRole of={['admin']} to="Managing keys">
      <KeyList />
    </NeedsRole>
  );
}

function KeyList() {
  const { api } = useAccount();
  const query = useInfiniteQuery({
    ...BY_CURSOR,
    queryKey: ['keys'],
    queryFn: ({ pageParam: cursor }) => api.keys.list({ cursor }),
    refetchInterval: REFRESH_MS,
  });
  const [creating, setCreating] = useState(false);
  const [revokingId, setRevokingId] = useState<string>();
  const revoking = query.data?.pages.flatMap(({ items }) => items).find(({ id }) => id === revokingId);
  return (
    <>
      <div className="row">
        <p className="grow soft">A key acts as one actor, in the API and in this console.</p>
        <Button look="primary" icon={Plus} onClick={() => setCreating(true)}>
          New key
        </Button>
      </div>
      <Loaded query={query}>
        {({ pages }) => (
          <ul className="card">
            {pages
              .flatMap(({ items }) => items)
              .map((key) => (
                <li key={key.id} className="line">
                  <span className="grow">
                    <strong>{key.actor}</strong> <Badge>{words(key.role)}</Badge>{' '}
                    <span className="soft">{[key.workRole, ...key.expertise].filter(Boolean).join(' · ')}</span>
                    <small className="block">
                      <span className="wide-only">
                        <code>{key.id}</code> ·{' '}
                      </span>
                      Made {key.createdBy && `by ${key.createdBy} `}
                      <Ago at={key.createdAt} />
                      {key.revokedBy
                        ? `, revoked by ${key.revokedBy}`
                        : key.expiresAt && (
                            <>
                              , <Countdown to={key.expiresAt} />
                            </>
                          )}
                    </small>
                  </span>
                  {key.status === 'active' ? (
                    <Button aria-label={`Revoke the key of ${key.actor}`} onClick={() => setRevokingId(key.id)}>
                      Revoke
                    </Button>
                  ) : (
                    <Status of={key.status} />
                  )}
                </li>
              ))}
          </ul>
        )}
      </Loaded>
      {query.hasNextPage && <Button onClick={() => query.fetchNextPage()}>Show more</Button>}
      {creating && <CreateKey onClose={() => setCreating(false)} />}
      {revoking && <RevokeKey apiKey={revoking} onClose={() => setRevokingId(undefined)} />}
    </>
  );
}

function CreateKey({ onClose }: { onClose(): void }) {
  const { api, cache } = useAccount();
  const create = useMutation({
    gcTime: 0,
    mutationFn: (form: FormData) =>
      api.keys.create({
        actor: textIn(form, 'actor'),
        role: textIn(form, 'role'),
        expertise: textIn(form, 'expertise')
          ?.split(',')
          .map((tag) => tag.trim())
          .filter(Boolean),
        workRole: textIn(form, 'workRole'),
        expiresIn: textIn(form, 'expiresIn'),
      } as NewKey),
    onSuccess: () => cache.invalidateQueries({ queryKey: ['keys'] }),
  });
  return (
    <Dialog title="New key" onClose={onClose}>
      {create.data ? (
        <>
          <Notice tone="warn">Copy the key of {create.data.actor} now. It is not shown again.</Notice>
          <div className="card padded">
            <Id value={create.data.key} label="the key" />
          </div>
        </>
      ) : (
        <Form onSend={create.mutate}>
          <NeedsConnection to="Making a key">
            <Field label="Actor">
              <input name="actor" required placeholder="name@example.com" autoComplete="off" />
            </Field>
            <div className="field-row">
              <Field label="Role">
                <select name="role">
                  {ROLES.map((role) => (
                    <option key={role}>{role}</option>
                  ))}
                </select>
              </Field>
              <Field label="Expires">
                <select name="expiresIn">
                  {Object.entries(LIVES).map(([value, name]) => (
                    <option key={value} value={value}>
                      {name}
                    </option>
                  ))}
                </select>
              </Field>
            </div>
            <div className="field-row">
              <Field label="Expertise (optional)">
                <input name="expertise" placeholder="finance, tax" autoComplete="off" />
              </Field>
              <Field label="Work role (optional)">
                <input name="workRole" autoComplete="off" />
              </Field>
            </div>
            <SubmitRow of={create}>Make the key</SubmitRow>
          </NeedsConnection>
        </Form>
      )}
    </Dialog>
  );
}

function RevokeKey({ apiKey, onClose }: { apiKey: ApiKey; onClose(): void }) {
  const { api, cache, actor } = useAccount();
  const revoke = useMutation({
    mutationFn: () => api.keys.revoke(apiKey.id),
    onSuccess: () => cache.invalidateQueries({ queryKey: ['keys'] }).then(onClose),
  });
  return (
    <Dialog title={`Revoke the key of ${apiKey.actor}?`} onClose={onClose}>
      <NeedsConnection to="Revoking a key">
        <p>It stops for good, with its sign-ins, its streams and the customer tokens that it minted.</p>
        {apiKey.id === actor.keyId && <Notice tone="warn">You are acting as this key.</Notice>}
        {apiKey.isLastAdmin && (
          <Notice tone="bad">
            This is the last admin key. Without it, only an admin with single sign-on can make keys, raise caps or use a
            kill switch, until someone makes a new key on the server. Make another admin key first.
          </Notice>
        )}
        <Failure of={revoke.error} />
        <div className="row end">
          <Button look="danger" disabled={revoke.isPending} onClick={() => revoke.mutate()}>
            Revoke for good
          </Button>
        </div>
      </NeedsConnection>
    </Dialog>
  );
}
