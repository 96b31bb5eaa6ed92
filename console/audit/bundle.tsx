import { useMutation } from '@tanstack/react-query';
import { Download } from 'lucide-react';
import { useAccount } from '../data/account.ts';
import { Button } from '../ui/controls.tsx';
import { Section } from '../ui/layout.tsx';
import { NeedsConnection, NeedsRole } from '../ui/needs.tsx';
import { Failure } from '../ui/states.tsx';
import { pretty } from '../ui/value.tsx';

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
    </Section>
  );
}
