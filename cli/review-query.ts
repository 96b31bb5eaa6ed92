export interface ReviewListOptions<Item extends { status: string }> {
  status: Item['status'] | 'all';
  session?: string;
  limit: number;
  cursor?: string;
}

/** The API's query for a list of proposals, dead letters or escalations. */
export function reviewQuery<Item extends { status: string }>({ status, session, ...page }: ReviewListOptions<Item>) {
  return { ...page, status: status === 'all' ? undefined : (status as Item['status']), sessionId: session };
}
