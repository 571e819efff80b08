// Starts the Rust page, and does for it what only the browser can.

import init, { Page } from "spvlab-app";

import { DraftStore, loadDraft } from "./draft";
import { Editor } from "./editor";
import { EngineWorker, compileEngine } from "./engine";
import { listenForFiles, saveFile } from "./files";
import { type Dispatch, type Effect, describe } from "./ports";
import { restoreTheme, toggleTheme } from "./theme";

const root = document.getElementById("page") as HTMLElement;
start().catch((error: unknown) => {
  root.textContent = `spvlab could not start: ${describe(error)}`;
  root.className = "loading";
});

async function start(): Promise<void> {
  restoreTheme();
  // The engine downloads beside the page. A failure is reported when it is first asked something.
  compileEngine("Viewer").catch(() => undefined);
  const [draft] = await Promise.all([loadDraft(), init({ module_or_path: "app/app_bg.wasm" })]);

  const dispatch: Dispatch = (event) => page.dispatch(event);
  const page = new Page(root, performer(dispatch));
  try {
    dispatch({ Started: { fragment: fragment(), draft } });
  } catch {
    // The stored draft is not a session.
    dispatch({ Started: { fragment: fragment() } });
  }
  addEventListener("hashchange", () => dispatch({ Navigated: fragment() }));
  addEventListener("keydown", lendArrowsToPasses, { capture: true });
  listenForFiles(dispatch);
}

function performer(dispatch: Dispatch): (effect: Effect) => void {
  // Yew may put an event off until a later task, and a reload can come first.
  const editor: Editor = new Editor(dispatch, () => {
    forgetLink();
    drafts.save();
  });
  const drafts = new DraftStore(() => editor.text(), dispatch);
  const workers = {
    Viewer: new EngineWorker("Viewer", "Viewer", dispatch),
    Checker: new EngineWorker("Checker", "Checker", dispatch),
    Reducer: new EngineWorker("Reducer", "Checker", dispatch),
  };
  return (effect) => {
    switch (effect.type) {
      case "Ask":
        // The viewer shows the steps of a reduction by making them again.
        if (effect.worker === "Reducer") workers.Viewer.engine = "Checker";
        return workers[effect.worker].ask(effect.request);
      case "StopWorker":
        return workers[effect.worker].stop();
      case "MountEditor":
        return editor.mount(document.getElementById("editor") as HTMLElement);
      case "ShowSession":
        drafts.switchTo(effect.session);
        return editor.setText(effect.session.source);
      case "MarkErrors":
        return editor.markErrors(effect.errors);
      case "GoToSource":
        return editor.goTo(effect.line, effect.column);
      case "SaveDraft":
        return drafts.save(effect.session);
      case "PublishLink":
        return void publishLink(effect.fragment, dispatch);
      case "ForgetLink":
        return forgetLink();
      case "SaveFile":
        return saveFile(effect.name, effect.bytes);
      case "ToggleTheme":
        return toggleTheme();
    }
  };
}

/** While nothing has the focus, an arrow key goes to the list of passes. A narrow page scrolls. */
function lendArrowsToPasses(event: KeyboardEvent): void {
  const scrolls = document.documentElement.scrollHeight > innerHeight;
  const current = document.querySelector<HTMLElement>("[aria-current=step]");
  if (event.target !== document.body || !event.key.startsWith("Arrow") || scrolls || !current) return;
  current.focus();
  if (!current.dispatchEvent(new KeyboardEvent(event.type, event))) event.preventDefault();
}

function fragment(): string {
  return location.hash.slice(1);
}

function forgetLink(): void {
  if (fragment()) history.replaceState(null, "", location.href.split("#")[0]);
}

async function publishLink(fragment: string, dispatch: Dispatch): Promise<void> {
  try {
    history.replaceState(null, "", `#${fragment}`);
    await navigator.clipboard.writeText(location.href);
    dispatch({ Published: true });
  } catch {
    const isInAddressBar = location.hash === `#${fragment}`;
    dispatch(isInAddressBar ? { Published: false } : { Problem: "The link is too long for this browser." });
  }
}
