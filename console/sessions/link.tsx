import { Link } from 'wouter';
import { shortId } from '../ui/format.ts';

export function SessionLink({ id, tab }: { id: string; tab?: string }) {
  return (
    <Link href={`/sessions/${id}${tab ? `/${tab}` : ''}`} className="code" title={id}>
      {shortId(id)}
    </Link>
  );
}
