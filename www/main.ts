// Starts the Rust page, and does for it what only the browser can.

import init, { Page } from "spvlab-app";

import { address, embed, forgetLink, fragment, lesson, publishLink, showLesson } from "./address";
import { TabDocuments } from "./documents/tab";
import { Editor } from "./editor";
import { EngineWorker, compileEngine } from "./engine";
import { copyOrSave, listenForFiles, saveFile } from "./files";
import { workOffline } from "./offline";
import { light, listenToPointer } from "./pointer";
import { type Dispatch, type Effect, describe, download } from "./ports";
import { compile, decompile } from "./sources/client";
import { restoreTheme, toggleTheme } from "./theme";

const root = document.getElementById("page") as HTMLElement;
start().catch((error: unknown) => {
  root.textContent = `spvlab could not start: ${describe(error)}`;
  root.className = "loading";
});

async function start(): Promise<void> {
  restoreTheme();
  if (embed !== undefined) root.dataset.embed = embed;
  // The engine downloads beside the page. A failure is reported when it is first asked something.
  compileEngine("small").catch(() => undefined);
  const app = init({ module_or_path: new URL("app/app_bg.wasm", import.meta.url) });
  const dispatch: Dispatch = (event) => page.dispatch(event);
  // The storage may have news before there is a page.
  const dispatchWhenStarted: Dispatch = (event) => void started.then(() => dispatch(event));
  // What is done in an embed is not the visitor's work.
  const documents = embed === undefined ? new TabDocuments(dispatchWhenStarted) : undefined;
  const started = Promise.all([documents?.start(), app]);
  const [stored] = await started;

  root.className = "running";
  const page = new Page(root, performer(dispatch, documents));
  const place = { address, fragment: fragment(), lesson };
  try {
    dispatch({ Started: { ...place, ...stored } });
  } catch {
    // The stored document is not a session.
    dispatch({ Started: place });
  }
  addEventListener("popstate", async () => (await documents?.followHistory()) || dispatch({ Navigated: fragment() }));
  addEventListener("keydown", lendArrowsToPasses, { capture: true });
  listenForFiles(dispatch);
  listenToPointer(dispatch);
}

function performer(dispatch: Dispatch, documents: TabDocuments | undefined): (effect: Effect) => void {
  // Yew may put an event off until a later task, and a reload can come first.
  const editor = new Editor(dispatch, (edit) => {
    forgetLink();
    documents?.edit(edit);
  });
  const workers = {
    Viewer: new EngineWorker("Viewer", "small", dispatch),
    Checker: new EngineWorker("Checker", "full", dispatch),
    Reducer: new EngineWorker("Reducer", "full", dispatch),
  };
  let afterFirstPaint: (() => void) | undefined = () => {
    afterFirstPaint = undefined;
    const fetchTheRest = (): void => {
      void editor.loadExtras();
      workOffline(() => dispatch("NewRelease"));
    };
    workers.Viewer.upgrade().then(fetchTheRest, fetchTheRest);
  };
  return (effect) => {
    switch (effect.type) {
      case "Ask":
        // Checks start once the views are on screen.
        if (effect.worker === "Checker") afterFirstPaint?.();
        return workers[effect.worker].ask(effect.ticket, effect.request);
      case "StopWorker":
        return workers[effect.worker].stop();
      case "Compile":
        return void compile(effect.source, effect.language, effect.stage).then((Compiled) => dispatch({ Compiled }));
      case "Decompile":
        return void decompile(effect.bytes).then((Decompiled) => dispatch({ Decompiled }));
      case "LoadLessons":
        return void loadLessons(dispatch);
      case "ShowRecent":
        return void documents?.showRecent();
      case "MountEditor":
        return editor.mount(document.getElementById("editor") as HTMLElement);
      case "ShowSession":
        documents?.show(effect.session, effect.origin);
        return editor.setText(effect.session.source);
      case "MarkErrors":
        return editor.markErrors(effect.errors);
      case "Decorate":
        light(effect.decor.lit);
        showLesson(effect.decor.lesson);
        return editor.decorate(effect.decor);
      case "GoToSource":
        return editor.goTo(effect.line, effect.column);
      case "SaveDocument":
        return documents?.save(effect.session, effect.isLesson);
      case "SaveView":
        return documents?.saveView(effect.view);
      case "PublishLink":
        return void publishLink(effect.fragment, dispatch);
      case "ForgetLink":
        return forgetLink();
      case "Copy":
        return void copyOrSave(effect.text, effect.name, dispatch);
      case "SaveFile":
        return saveFile(effect.name, effect.bytes);
      case "ToggleTheme":
        return toggleTheme();
      case "Reload":
        return location.reload();
    }
  };
}

async function loadLessons(dispatch: Dispatch): Promise<void> {
  const read = async <T>(name: string): Promise<T> => (await download(`lessons/${name}.json`)).json() as Promise<T>;
  try {
    const names = await read<string[]>("index");
    dispatch({ LessonsLoaded: await Promise.all(names.map(async (name) => ({ ...(await read<object>(name)), name }))) });
  } catch (error) {
    dispatch({ Problem: `Could not load the lessons: ${describe(error)}` });
  }
}

/** While nothing has the focus, an arrow key goes to the list of passes. A narrow page scrolls. */
function lendArrowsToPasses(event: KeyboardEvent): void {
  const scrolls = document.documentElement.scrollHeight > innerHeight;
  const current = document.querySelector<HTMLElement>("[aria-current=step]");
  if (event.target !== document.body || !event.key.startsWith("Arrow") || scrolls || !current) return;
  current.focus();
  if (!current.dispatchEvent(new KeyboardEvent(event.type, event))) event.preventDefault();
}
