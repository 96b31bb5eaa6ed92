import { useMutation, useQuery } from '@tanstack/react-query';
import { Download } from 'lucide-react';
import { useAccount } from '../data/account.ts';
import { Button, CopyButton, Id } from '../ui/controls.tsx';
import { moment } from '../ui/format.ts';
import { Section } from '../ui/layout.tsx';
import { NeedsConnection, NeedsRole } from '../ui/needs.tsx';
import { Failure, Loaded } from '../ui/states.tsx';
import { pretty, Text } from '../ui/value.tsx';

/** Long enough for a browser to have begun reading it. */
const KEEP_BLOB_MS = 60_000;

function save(name: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: 'application/json' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), KEEP_BLOB_MS);
}

export function Bundle({ sessionId }: { sessionId: string }) {
  const { api } = useAccount();
  const download = useMutation({
    mutationFn: async () => save(`${sessionId}.json`, pretty(await api.sessions.export(sessionId))),
  });
  return (
    <Section title="Audit bundle">
      <NeedsRole of={['auditor']} to="Downloading the bundle">
        <NeedsConnection to="A download">
          <div className="row wrap">
            <Button icon={Download} disabled={download.isPending} onClick={() => download.mutate()}>
              Download the bundle
            </Button>
            <span className="soft">
              One file, which <code>bridle verify</code> checks with no network.
            </span>
          </div>
        </NeedsConnection>
      </NeedsRole>
      <Failure of={download.error} />
      <SigningKeys sessionId={sessionId} />
    </Section>
  );
}

/** A bundle may have been signed by any key that the installation has had, so the command names all that are good. */
function SigningKeys({ sessionId }: { sessionId: string }) {
  const query = useQuery({ queryKey: ['signing keys'], queryFn: useAccount().api.audit.signingKeys });
  return (
    <Loaded query={query}>
      {({ items }) => {
        const good = items.filter(({ withdrawnAt }) => withdrawnAt === null);
        const command = `bridle verify ${sessionId}.json${good.map((key) => ` --key ${key.fingerprint}`).join('')}`;
        return (
          <>
            <p className="soft">
              A forged file would bring a key of its own, so give the auditor the fingerprint by another route.
            </p>
            <div className="card">
              {items.map(({ fingerprint, since, withdrawnAt }) => (
                <div key={fingerprint} className="line">
                  <span className="grow">
                    <Id value={fingerprint} label="the fingerprint" />
                  </span>
                  <small className={withdrawnAt ? 'urgent' : 'wide-only'}>
                    {withdrawnAt ? `Withdrawn ${moment(withdrawnAt)}` : `Since ${moment(since)}`}
                  </small>
                </div>
              ))}
              <div className="line">
                <span className="grow">
                  <Text code>{command}</Text>
                </span>
                <CopyButton text={command} label="the command" />
              </div>
            </div>
          </>
        );
      }}
    </Loaded>
  );
}
