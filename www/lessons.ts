// The lessons that this browser keeps: drafts, those that were opened, and the answers to each.

import { embed } from "./address";
import { attempt } from "./attempt";
import { SITE } from "./documents/storage";
import type { Dispatch, KeptLesson } from "./ports";

const PREFIX = `spvlab lesson ${SITE} `;
const UNSTORED = "The browser's storage is full or blocked, so this lesson and your answers last only as long as the tab. Hand in or Save as a file keeps them.";

/** What an embed has, or the storage has refused. */
const inMemory = new Map<string, KeptLesson>();

export function keptLessons(): KeptLesson[] {
  const keys = embed === undefined ? (attempt(() => Object.keys(localStorage)) ?? []) : [];
  const stored = keys.filter((key) => key.startsWith(PREFIX)).map((key): unknown => attempt(() => JSON.parse(localStorage.getItem(key) ?? "")));
  const lessons = [...stored.filter(isKeptLesson).filter(({ name }) => !inMemory.has(name)), ...inMemory.values()];
  return lessons.sort((one, other) => one.title.localeCompare(other.title));
}

export function keepLesson(lesson: KeptLesson, dispatch: Dispatch): void {
  try {
    if (embed !== undefined) return void inMemory.set(lesson.name, lesson);
    localStorage.setItem(PREFIX + lesson.name, JSON.stringify(lesson));
    inMemory.delete(lesson.name);
  } catch {
    // Once for each lesson, and not at each key.
    if (!inMemory.has(lesson.name)) dispatch({ Problem: UNSTORED });
    inMemory.set(lesson.name, lesson);
  }
}

export function removeLesson(name: string): void {
  inMemory.delete(name);
  attempt(() => localStorage.removeItem(PREFIX + name));
}

function isKeptLesson(value: unknown): value is KeptLesson {
  const { name, title, progress, met, goals } = (value ?? {}) as Partial<KeptLesson>;
  return [name, title, progress].every((it) => typeof it === "string") && [met, goals].every((it) => it === Number(it) >>> 0);
}
