import { useQuery } from '@tanstack/react-query';
import { useAccount } from '../data/account.ts';
import { SessionFile } from '../files/file.tsx';
import { clockOf, visible, words } from '../ui/format.ts';
import { Loaded, Notice } from '../ui/states.tsx';

/** What was really said and heard, which a reply that was interrupted is not. */
export function CallTranscript({ sessionId }: { sessionId: string }) {
  const { api } = useAccount();
  const call = useQuery({ queryKey: ['session', sessionId, 'call'], queryFn: () => api.calls.get(sessionId) });
  return (
    <Loaded query={call}>
      {({ transcript, status, reason, recording }) => (
        <div className="stack" role="log" aria-label="Transcript">
          {transcript.map(({ speaker, startMs, text, cut, label }) => (
            <article key={`${speaker} ${startMs}`} className={`message ${speaker === 'caller' ? 'user' : ''}`}>
              <small>{[words(speaker), clockOf(startMs), label, cut && 'cut off'].filter(Boolean).join(' · ')}</small>
              <p>{visible(text)}</p>
            </article>
          ))}
          {reason && (
            <Notice>
              The call {status === 'refused' ? 'was refused' : 'has ended'}: {words(reason).toLowerCase()}.
              {recording && ' Its recording is stored.'}
            </Notice>
          )}
          {recording && (
            <SessionFile
              sessionId={sessionId}
              file={{ hash: recording.audio, mediaType: 'audio/wav', name: 'call.wav' }}
            />
          )}
        </div>
      )}
    </Loaded>
  );
}
