/** Gives nothing where `use` throws, as storage does when it is blocked or full. */
export function attempt<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}
