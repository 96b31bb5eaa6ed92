import { ChevronRight } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';

interface Props {
  summary: ReactNode;
  /** Whether it starts open. */
  open?: boolean;
  /** Each new object opens it, and brings it into view. */
  reveal?: object;
  children: ReactNode;
}

/** A line of a card that opens. Its children are rendered, and so load, only while it is open. */
export function Disclosure({ summary, open: startsOpen = false, reveal, children }: Props) {
  const [open, setOpen] = useState(startsOpen);
  const line = useRef<HTMLElement>(null);
  useEffect(() => {
    if (!reveal) return;
    setOpen(true);
    line.current?.focus();
  }, [reveal]);
  return (
    <details
      className="disclosure"
      open={open}
      onToggle={({ target, currentTarget }) => target === currentTarget && setOpen(currentTarget.open)}
    >
      <summary ref={line} className="line">
        <ChevronRight aria-hidden className="chevron" />
        {summary}
      </summary>
      {open && <div className="padded stack">{children}</div>}
    </details>
  );
}
