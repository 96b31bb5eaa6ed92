// What a page shows when it has nothing else to.
import type { UseQueryResult } from '@tanstack/react-query';
import { CircleAlert, CircleCheck, CloudOff, Info, type LucideIcon, SearchX, TriangleAlert } from 'lucide-react';
import { Component, type ReactNode } from 'react';
import { ApiError } from '../../client/index.ts';
import { isRefusal } from '../data/connection.ts';
import type { Tone } from './badge.tsx';
import { Button } from './controls.tsx';
import { words } from './format.ts';

export function Empty({
  icon: Icon = SearchX,
  title,
  children,
}: {
  icon?: LucideIcon;
  title: string;
  children?: ReactNode;
}) {
  return (
    <div className="empty">
      <Icon aria-hidden />
      <p className="title">{title}</p>
      {children}
    </div>
  );
}

const ICONS = { plain: Info, info: Info, good: CircleCheck, warn: TriangleAlert, bad: CircleAlert };

export function Notice({ tone = 'plain', action, children }: { tone?: Tone; action?: ReactNode; children: ReactNode }) {
  const Icon = ICONS[tone];
  return (
    <div className={`notice ${tone}`} role={tone === 'bad' ? 'alert' : undefined}>
      <Icon aria-hidden />
      <div className="grow prose">{children}</div>
      {action}
    </div>
  );
}

/** Not a proxy's error page, which says nothing of what the API did. */
const isAnswer = (error: Error): error is ApiError => error instanceof ApiError && error.code !== 'http_error';

/** The API's "reason: must not be empty" becomes "Reason must not be empty." A name that is code keeps its case. */
function asSentences(problems: string): string {
  return problems
    .replace(/(^|; )(?:args: )?([^\s:]+): (?=must |is )/g, (_, joint: string, field: string) => {
      const name = /^[a-z]+$/.test(field) && !problems.startsWith('args:') ? words(field) : `“${field}”`;
      return `${joint && '. '}${name} `;
    })
    .replace(/(?<=[^.?!])$/, '.');
}

/** Any failure of a request, in words for the person who made it. */
export const explain = (error: Error) => (isAnswer(error) ? asSentences(error.message) : 'Bridle did not answer.');

/** Why a request to change something failed. */
export function Failure({ of }: { of: Error | null }) {
  return (
    of && (
      <Notice tone="bad">
        {explain(of)}
        {!isAnswer(of) && ' Your request may still take effect, so look before you repeat it.'}
      </Notice>
    )
  );
}

export function Skeleton() {
  return (
    <div className="skeleton if-slow" role="status" aria-label="Loading">
      <i />
      <i />
      <i />
    </div>
  );
}

type Read<Data> = Pick<UseQueryResult<Data>, 'data' | 'error' | 'isPaused'> & {
  refetch(): unknown;
  isPlaceholderData?: boolean;
  failureCount?: number;
};

/** The last answer is shown through a failure to reach the API, but not after the API has refused. */
export function Loaded<Data>({ query, children }: { query: Read<Data>; children(data: Data): ReactNode }) {
  const { data, error, isPaused, refetch } = query;
  // The answer to an earlier question may stand in for a moment, but never for one that is not coming.
  const answersAnother = query.isPlaceholderData && (isPaused || Boolean(query.failureCount));
  if (data !== undefined && !isRefusal(error) && !answersAnother) return children(data);
  if (isPaused) {
    return (
      <Empty icon={CloudOff} title="Not on this device">
        <p>This loads when the connection is back.</p>
      </Empty>
    );
  }
  if (!error) return <Skeleton />;
  return (
    <Empty icon={CircleAlert} title="This could not be loaded">
      <p role="alert">{explain(error)}</p>
      <Button onClick={() => refetch()}>Try again</Button>
    </Empty>
  );
}

/** Keeps a page that fails to render from taking the navigation with it. */
export class Boundary extends Component<{ resetOn: string; children: ReactNode }, { error?: Error; resetOn?: string }> {
  override state: { error?: Error; resetOn?: string } = {};

  static getDerivedStateFromError = (error: Error) => ({ error });

  static getDerivedStateFromProps = ({ resetOn }: { resetOn: string }, state: { resetOn?: string }) =>
    resetOn === state.resetOn ? null : { resetOn, error: undefined };

  override render() {
    if (!this.state.error) return this.props.children;
    return (
      <Empty icon={CircleAlert} title="This page could not be shown">
        <p role="alert">This is a fault of the console.</p>
        <details className="fine-print">
          <summary>Details for a report</summary>
          {this.state.error.message}
        </details>
        <Button onClick={() => location.reload()}>Reload</Button>
      </Empty>
    );
  }
}
