// Plain data that constructs hand to a step of synthesis, or steps to a command.
import type { IConstruct } from 'constructs';
import { ensureState, getState, stateKey } from './state';

/** Names one kind of such data. */
export interface Topic<T> {
  readonly name: string;
  /** Never set; it only carries the type. */
  readonly type?: T;
}

/** A topic's value may be a function, which runs only if a command asks for the topic. The command gets its result. */
export type Computed<T> = T extends () => infer Result ? Result : T;

export const DECLARATIONS = stateKey<{ readonly topic: string; readonly value: unknown }[]>('declarations');

export function topic<T>(name: string): Topic<T> {
  return { name };
}

export function declare<T>(construct: IConstruct, { name }: Topic<T>, value: T): void {
  ensureState(construct, DECLARATIONS, () => []).push({ topic: name, value });
}

/** What one construct has declared on a topic. */
export function declaredBy<T>(construct: IConstruct, { name }: Topic<T>): T[] {
  const declared = getState(construct, DECLARATIONS)?.filter((each) => each.topic === name);
  return declared?.map(({ value }) => value as T) ?? [];
}
