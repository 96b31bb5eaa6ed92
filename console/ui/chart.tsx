import { type PointerEvent, useState } from 'react';
import { Badge } from './badge.tsx';

interface Props {
  title: string;
  /** At least two, evenly spaced. Lower is better. */
  points: { label: string; value: number }[];
  format(value: number): string;
}

const mean = (points: Props['points']) => points.reduce((sum, { value }) => sum + value, 0) / points.length;

/** A line from zero, with its latest third set against its first. */
export function Chart({ title, points, format }: Props) {
  const [pointed, setPointed] = useState<number>();
  const last = points.length - 1;
  const top = Math.max(...points.map(({ value }) => value)) * 1.1 || 1;
  const place = (index: number) => ({ x: (index / last) * 100, y: 100 - ((points[index]?.value ?? 0) / top) * 100 });
  const line = points.map((_, index) => `${place(index).x},${place(index).y}`).join(' ');
  const third = Math.ceil(points.length / 3);
  const [early, late] = [mean(points.slice(0, third)), mean(points.slice(-third))];
  const change = early > 0 ? Math.round((late / early - 1) * 100) : 0;
  const shown = pointed === undefined ? undefined : points[pointed];

  function point({ currentTarget, clientX }: PointerEvent): void {
    const { left, width } = currentTarget.getBoundingClientRect();
    setPointed(Math.min(last, Math.max(0, Math.round(((clientX - left) / width) * last))));
  }

  return (
    <figure className="card padded chart">
      <figcaption>
        <span className="soft">{title}</span>
        <span className="row">
          <strong>{format(shown?.value ?? late)}</strong>
          {!shown && change !== 0 && (
            <Badge tone={change < 0 ? 'good' : 'warn'}>{change < 0 ? `${-change}% less` : `${change}% more`}</Badge>
          )}
          <small>{shown?.label ?? `lately, and ${format(early)} at first`}</small>
        </span>
      </figcaption>
      <div className="plot" onPointerMove={point} onPointerLeave={() => setPointed(undefined)}>
        <svg
          viewBox="0 0 100 100"
          preserveAspectRatio="none"
          role="img"
          aria-label={points.map(({ value }) => format(value)).join(', ')}
        >
          <polygon points={`0,100 ${line} 100,100`} />
          <polyline points={line} />
        </svg>
        <i style={{ left: `${place(pointed ?? last).x}%`, top: `${place(pointed ?? last).y}%` }} />
      </div>
      <small className="row">
        <span className="grow">{points[0]?.label}</span>
        <span>{points[last]?.label}</span>
      </small>
    </figure>
  );
}
