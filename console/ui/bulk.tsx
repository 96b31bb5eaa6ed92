import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import type { BulkResult, Client } from '../../client/index.ts';
import { useAccount } from '../data/account.ts';
import { Button, Form } from './controls.tsx';
import { Dialog, SubmitRow } from './dialog.tsx';
import { counted, shortId } from './format.ts';
import { NeedsConnection } from './needs.tsx';
import { Notice } from './states.tsx';

interface Props {
  verb: string;
  /** The verb's past tense. */
  did: string;
  noun: string;
  /** The page under which each item has its own. */
  page: string;
  act(api: Client, form: FormData): Promise<BulkResult>;
  /** The form's fields. */
  children: ReactNode;
}

/** Asks for a filter, acts on all that match it, and tells what was left. */
export function BulkAction({ verb, did, noun, page, act, children }: Props) {
  const { api, cache } = useAccount();
  const [asking, setAsking] = useState(false);
  const request = useMutation({
    mutationFn: (form: FormData) => act(api, form),
    onSettled: () => {
      for (const list of ['queue', 'sessions']) void cache.invalidateQueries({ queryKey: [list] });
    },
  });
  function open(): void {
    request.reset();
    setAsking(true);
  }
  const close = () => setAsking(false);
  const result = request.data;
  return (
    <>
      <Button onClick={open}>{verb} all</Button>
      {asking && (
        <Dialog title={`${verb} ${noun}s`} onClose={close}>
          {result ? (
            <div className="stack" role="status">
              <Notice tone={result.left.length > 0 ? 'warn' : 'good'}>
                {did} {counted(result.done, noun)}
                {result.left.length > 0 && `, and left ${result.left.length}`}.
              </Notice>
              {result.left.map(({ id, detail }) => (
                <p key={id}>
                  <Link href={`${page}/${id}`} onClick={close}>
                    {shortId(id)}
                  </Link>
                  : {detail}.
                </p>
              ))}
            </div>
          ) : (
            <NeedsConnection to="This">
              <Form onSend={request.mutate}>
                {children}
                <SubmitRow of={request}>{verb}</SubmitRow>
              </Form>
            </NeedsConnection>
          )}
        </Dialog>
      )}
    </>
  );
}
