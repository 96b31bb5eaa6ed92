import { useQuery } from '@tanstack/react-query';
import { Link, useLocation } from 'wouter';
import type { DocumentRecord, SessionView } from '../../client/index.ts';
import { useAccount } from '../data/account.ts';
import { isRefusal } from '../data/connection.ts';
import { Status } from '../ui/badge.tsx';
import { counted, moment, visible, words } from '../ui/format.ts';
import { Facts, Section } from '../ui/layout.tsx';
import { Citation, CiteContext } from '../ui/markdown.tsx';
import { Loaded } from '../ui/states.tsx';
import { pretty, Table, Text, useJsonToggle } from '../ui/value.tsx';

export function SessionDocument({ session: { id, status, erased } }: { session: SessionView }) {
  const { api } = useAccount();
  const [, navigate] = useLocation();
  const { toggle, asJson } = useJsonToggle();
  const closed = status === 'closed';
  const query = useQuery({
    queryKey: ['document', id],
    queryFn: () => api.documents.get(`agent_harness_session.${id}`),
    enabled: closed,
  });
  return (
    <Section title="Session document" aside={query.data && toggle}>
      {erased && isRefusal(query.error) && query.error.status === 404 ? (
        <p className="soft">It was erased with the session's text.</p>
      ) : closed ? (
        <CiteContext value={(label) => navigate(`/sessions/${id}?evidence=${label}`)}>
          <Loaded query={query}>
            {(record) => (
              <div className="card padded stack">
                {asJson ? <Text code>{pretty(record)}</Text> : <Contents record={record} />}
              </div>
            )}
          </Loaded>
        </CiteContext>
      ) : (
        <p className="soft">It is written, and signed, when the session closes.</p>
      )}
    </Section>
  );
}

const partOf = (shown: number, total: number, name: string) => (shown < total ? `${name}: ${shown} of ${total}` : name);

function Contents({ record: { claims, session } }: { record: DocumentRecord }) {
  if (!session) return null;
  const { identity, turns, proposals, evidence, totalClaims } = session;
  return (
    <>
      <Facts
        across
        of={{
          Agent: identity.agent,
          Actor: identity.actor,
          Audience: identity.audience,
          Customer: identity.subjectId,
          Started: moment(identity.startedAt),
          Closed: `${moment(identity.closedAt)}, ${words(identity.closeReason).toLowerCase()}`,
          Evidence: counted(evidence.total, 'item'),
        }}
      />
      {claims.length > 0 && (
        <Section title={partOf(claims.length, totalClaims, 'Claims')}>
          <ul className="claims">
            {claims.map(({ text, sources }, place) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: a claim has only its place
              <li key={place}>
                <Text>{text}</Text>{' '}
                {sources.map(
                  (source) => source.type === 'session' && <Citation key={source.label} label={source.label} />,
                )}
              </li>
            ))}
          </ul>
        </Section>
      )}
      {turns.total > 0 && (
        <Section title={partOf(turns.items.length, turns.total, 'Turns')}>
          <Table label="Turns" columns={['Message', 'Reply', 'Outcome']}>
            {turns.items.map(({ turnId, input, reply, outcome }) => (
              <tr key={turnId}>
                <td>{visible(input ?? '')}</td>
                <td>{visible(reply ?? '')}</td>
                <td>
                  <Status of={outcome} />
                </td>
              </tr>
            ))}
          </Table>
        </Section>
      )}
      {proposals.total > 0 && (
        <Section title={partOf(proposals.items.length, proposals.total, 'Proposals')}>
          <Table label="Proposals" columns={['Tool', 'Arguments', 'Decided by', 'Outcome']}>
            {proposals.items.map(({ id, tool, args, decision, status }) => (
              <tr key={id}>
                <td>
                  <Link href={`/review/${id}`}>{tool}</Link>
                </td>
                <td>
                  <Text code>{args}</Text>
                </td>
                <td>{decision?.actor}</td>
                <td>
                  <Status of={status} />
                </td>
              </tr>
            ))}
          </Table>
        </Section>
      )}
    </>
  );
}
