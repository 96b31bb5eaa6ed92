import { useInfiniteQuery, useQuery } from '@tanstack/react-query';
import { useEffect, useMemo } from 'react';
import type { Client, Mark, SessionView } from '../../client/index.ts';
import { useAccount, useInstallation } from '../data/account.ts';
import { useKept } from '../data/kept.ts';
import { BY_CURSOR } from '../ui/list.tsx';
import { agentsOfTurns } from './hand-offs.ts';

export function useSession(id: string) {
  const { api } = useAccount();
  return useQuery({ queryKey: ['session', id], queryFn: () => api.sessions.get(id) });
}

/** The address of the list as it was last shown, with its filters. */
export const useListAddress = () => useKept('list of sessions', '/sessions');

/** Newest first. */
export function useConversation(id: string) {
  const { api } = useAccount();
  return useInfiniteQuery({
    ...BY_CURSOR,
    queryKey: ['session', id, 'messages'],
    queryFn: ({ pageParam: cursor }) => api.sessions.messages(id, { cursor, order: 'newest', limit: 30 }),
  });
}

export function useEvidence(id: string, label: string) {
  const { api } = useAccount();
  return useQuery({ queryKey: ['evidence', id, label], queryFn: () => api.overviews.evidence(id, label) });
}

export const eventAt = (api: Client, id: string, seq: number) => ({
  queryKey: ['event', id, seq],
  queryFn: async () => (await api.sessions.events(id, { cursor: `${seq - 1}`, limit: 1 })).items[0] ?? null,
});

interface Marks {
  marks: Mark[];
  more: boolean;
}

const FIRST_MARKS = 150;
const FURTHER_MARKS = 1000;

/** What comes back from the device's snapshot is read afresh, as bodies may have been erased since. */
const readHere = new WeakSet<Marks>();

/** A screenful comes first, and the rest behind it. A log only grows, so each read asks only for what is new. */
export function useMarks(id: string, enabled = true) {
  const { api, cache } = useAccount();
  const queryKey = ['session', id, 'marks'];
  const query = useQuery({
    queryKey,
    enabled,
    structuralSharing: false,
    async queryFn(): Promise<Marks> {
      const held = cache.getQueryData<Marks>(queryKey);
      const known = held && readHere.has(held) ? held.marks : [];
      const { items, next } = await api.overviews.timeline(id, {
        cursor: `${known.length}`,
        limit: held ? FURTHER_MARKS : FIRST_MARKS,
      });
      const read = { marks: items.length > 0 ? known.concat(items) : known, more: next !== null };
      readHere.add(read);
      return read;
    },
  });
  const { data, refetch } = query;
  useEffect(() => {
    if (data?.more) void refetch({ cancelRefetch: false });
  }, [data, refetch]);
  return query;
}

/** Only the log says who had each turn, so it is read wherever there can have been a hand-off. */
export function useAgentsOfTurns({ id, agent, currentAgent = agent }: SessionView) {
  const hasSeveral = (useInstallation().data?.agents.length ?? 0) > 1;
  const marks = useMarks(id, hasSeveral || currentAgent !== agent).data?.marks;
  return useMemo(() => agentsOfTurns(marks ?? []), [marks]);
}
