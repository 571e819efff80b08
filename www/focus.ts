// Keeps the keyboard working, wherever the focus is and whatever becomes of its element.

const CURRENT_STEP = "[aria-current=step]";
const TAKES_TEXT = "input:not([type=checkbox], [type=range], [type=file]), textarea, [contenteditable]";

export function listenToKeyboard(): void {
  addEventListener("keydown", lendArrowsToPasses, { capture: true });
  addEventListener("keydown", takeUnusedKey);
  passOnFocus();
}

/** While nothing has the focus, an arrow key goes to the list of passes. A narrow page scrolls. */
function lendArrowsToPasses(event: KeyboardEvent): void {
  const scrolls = document.documentElement.scrollHeight > innerHeight;
  if (event.target !== document.body || !event.key.startsWith("Arrow") || scrolls) return;
  document.querySelector<HTMLElement>(CURRENT_STEP)?.focus();
  lendToPasses(event);
}

function takeUnusedKey(event: KeyboardEvent): void {
  const target = event.target as Element;
  if (!event.isTrusted || event.defaultPrevented || target.closest(TAKES_TEXT)) return;
  // The browser would undo the typing in some other field, which may be out of sight.
  if ((event.ctrlKey || event.metaKey) && /^z$/i.test(event.key)) event.preventDefault();
  else if (/^[[\]/]$/.test(event.key) && !target.closest("dialog")) lendToPasses(event);
}

function lendToPasses(event: KeyboardEvent): void {
  if (document.querySelector(CURRENT_STEP)?.dispatchEvent(new KeyboardEvent(event.type, event)) === false) event.preventDefault();
}

/** When the focused element is removed, the nearest list or panel gets the focus. */
function passOnFocus(): void {
  let ancestors: Element[] = [];
  let focused: Element | undefined;
  const observer = new MutationObserver(() => {
    // An embed must not take the focus from the page around it.
    if (focused?.isConnected || document.activeElement !== document.body || !document.hasFocus()) return;
    const heirs = ancestors.map((it) => (it.matches("[tabindex='0']") ? it : it.querySelector(`.rows, ${CURRENT_STEP}`)));
    (heirs.find((it) => it?.isConnected) as HTMLElement | undefined)?.focus({ preventScroll: true });
  });
  addEventListener("focusin", (event) => {
    [focused, ...ancestors] = event.composedPath().filter((it) => it instanceof Element);
    observer.disconnect();
    // Watching the whole tree would slow every drawing.
    for (const ancestor of ancestors) observer.observe(ancestor, { childList: true });
  });
}
