// Stands in for your sign-in: anyone can be any user.
import { randomUUID } from 'node:crypto';

export type User = { id: string; team: string };

const USERS: User[] = [
  { id: 'user-1', team: 'design' },
  { id: 'user-2', team: 'finance' },
];
const tokens = new Map<string, User>();

export function signIn(id: unknown): string | undefined {
  const user = USERS.find((each) => each.id === id);
  if (!user) return undefined;
  const token = randomUUID();
  tokens.set(token, user);
  return token;
}

export const userOf = (token: string) => tokens.get(token);
