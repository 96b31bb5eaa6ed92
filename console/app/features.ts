// Finds each feature's part of the console, which is what its folder's `feature.tsx` exports.
import type { LucideIcon } from 'lucide-react';
import type { ComponentType } from 'react';
import type { EventType, SessionView } from '../../client/index.ts';
import type { Step } from '../sessions/rows.ts';

export interface Section {
  path: string;
  name: string;
  /** The key that leads to it after `g`. */
  hotkey: string;
  icon: LucideIcon;
  page: ComponentType;
}

export interface ConsoleFeature {
  /** Entries of the main navigation. */
  sections?: Section[];
  /** Tabs of the Gradeboard, at `/gradeboard/PATH/:id?`. */
  gradeboardTabs?: { path: string; name: string; page: ComponentType<{ id?: string }> }[];
  /** Pages at `/sessions/PATH`, each with the link to it that the list of sessions shows. */
  sessionPages?: { path: string; link: ComponentType; page: ComponentType }[];
  /** Tabs of a session, at `/sessions/:id/PATH`. */
  sessionTabs?: { path: string; isFor(session: SessionView): boolean; page: ComponentType<{ id: string }> }[];
  /** Controls at the top of a timeline's open step. */
  stepActions?: ComponentType<{ sessionId: string; step: Step }>[];
  /** Under the message that began a turn, in the conversation. */
  turnNotes?: ComponentType<{ session: SessionView; turnId: string }>[];
  /** Shows a batch of proposals in Review. */
  batchViews?: ComponentType<{ id: string }>[];
  /** Its events after which an open conversation must be read again. */
  conversationEvents?: EventType[];
}

const modules = import.meta.glob<{ feature: ConsoleFeature }>('../*/feature.tsx', { eager: true });

type Part<Kind extends keyof ConsoleFeature> = NonNullable<ConsoleFeature[Kind]>[number];

/** Call it while rendering, not while a module loads: a feature's pages may import this file. */
export function ofFeatures<Kind extends keyof ConsoleFeature>(kind: Kind): Part<Kind>[] {
  return Object.values(modules).flatMap(({ feature }): Part<Kind>[] => feature[kind] ?? []);
}
