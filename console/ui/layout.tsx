import { ArrowLeft, X } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { useHotkeys } from 'react-hotkeys-hook';
import { IconButton } from './controls.tsx';
import { mayDiscard } from './unsent.ts';

export function PageHeader({ title, children }: { title: string; children?: ReactNode }) {
  return (
    <div className="bar">
      <title>{`${title} · Bridle`}</title>
      <h1>{title}</h1>
      {children}
    </div>
  );
}

/** Two panes side by side. On a narrow screen an open detail takes the place of the first. */
export function Split({
  lead,
  detail,
  placeholder,
  children,
}: {
  lead: 'list' | 'content';
  detail: ReactNode;
  placeholder?: ReactNode;
  children: ReactNode;
}) {
  return (
    <div className={`split ${lead}-first ${detail ? 'open' : ''}`}>
      <div className="pane">{children}</div>
      {(detail || placeholder) && <div className="pane">{detail || placeholder}</div>}
    </div>
  );
}

const DETAIL_ID = 'detail';

/** Lets the keyboard scroll the open detail. If there is none, the next one to open takes the focus. */
export function focusDetail(): void {
  (document.activeElement as HTMLElement | null)?.blur();
  document.getElementById(DETAIL_ID)?.focus({ preventScroll: true });
}

export function Detail({
  title,
  aside,
  onClose,
  children,
}: {
  title: ReactNode;
  aside?: ReactNode;
  onClose(): void;
  children: ReactNode;
}) {
  // A dialog's button loses the focus while it is disabled, so its Esc can arrive here.
  useHotkeys('escape', onClose, { ignoreEventWhen: () => document.querySelector('dialog[open]') !== null });
  const leave = () => mayDiscard(document.getElementById(DETAIL_ID)) && onClose();
  useEffect(() => {
    if (document.activeElement === document.body) focusDetail();
  }, []);
  return (
    <>
      <div className="bar">
        <IconButton icon={ArrowLeft} label="Back" className="narrow-only" onClick={leave} />
        <h2 className="ellipsis">{title}</h2>
        {aside}
        <span className="grow" />
        <IconButton icon={X} label="Close the detail" className="wide-only" onClick={leave} />
      </div>
      <Scroller id={DETAIL_ID} label="Detail">
        {children}
      </Scroller>
    </>
  );
}

export function Scroller({
  id,
  label,
  wide,
  children,
}: {
  id?: string;
  label: string;
  wide?: boolean;
  children: ReactNode;
}) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <section id={id} className="scroller" aria-label={label} tabIndex={0}>
      {wide && <h2 className="unseen">{label}</h2>}
      <div className={wide ? 'sheet wide' : 'sheet'}>{children}</div>
    </section>
  );
}

export function Section({ title, aside, children }: { title: string; aside?: ReactNode; children: ReactNode }) {
  return (
    <section className="section">
      <div className="row">
        <h3 className="grow">{title}</h3>
        {aside}
      </div>
      {children}
    </section>
  );
}

/** A fact that has no value is left out. */
export function Facts({ of, across }: { of: Record<string, ReactNode>; across?: boolean }) {
  return (
    <dl className={across ? 'facts across' : 'facts'}>
      {Object.entries(of).map(
        ([name, value]) =>
          (value || value === 0) && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

/** One figure. Several go in an element of the class `tiles`. */
export function Tile({
  name,
  value,
  note,
  children,
}: {
  name: string;
  value: ReactNode;
  note?: ReactNode;
  children?: ReactNode;
}) {
  return (
    <div className="card padded">
      <p className="soft">{name}</p>
      <p>
        <strong>{value}</strong> <small>{note}</small>
      </p>
      {children}
    </div>
  );
}
