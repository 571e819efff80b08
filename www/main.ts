// Starts the Rust page, and does for it what only the browser can.

import init, { Page } from "spvlab-app";

import { address, embed, forgetLink, fragment, lesson, newHistoryEntry, publishLink, showLesson } from "./address";
import { TabDocuments } from "./documents/tab";
import { Editor } from "./editor";
import { EngineWorker, compileModule } from "./engine";
import { describe } from "./fetching";
import { copyOrSave, listenForFiles, saveFile } from "./files";
import { listenToKeyboard } from "./focus";
import { keepLesson, keptLessons, removeLesson } from "./lessons";
import { workOffline } from "./offline";
import { light, listenToPointer } from "./pointer";
import type { Dispatch, Effect, News, Task, Worker } from "./ports";
import { compile, decompile } from "./sources/client";
import { restoreTheme, toggleTheme } from "./theme";

/** The small engine runs only the opening example. */
const firstEngine = fragment() || lesson() ? "full" : "first";

const root = document.getElementById("page") as HTMLElement;
start().catch((error: unknown) => {
  root.textContent = `spvlab could not start: ${describe(error)}`;
  root.className = "loading";
});

async function start(): Promise<void> {
  restoreTheme();
  if (embed !== undefined) root.dataset.embed = embed;
  // The engine downloads beside the page. A failure is reported when it is first asked something.
  compileModule(firstEngine).catch(() => undefined);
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
  const place = { address, is_embed: embed !== undefined, fragment: stored?.fragment ?? fragment() };
  try {
    dispatch({ Started: { ...place, document: stored?.document } });
  } catch {
    // The stored document is not a session.
    dispatch({ Started: { ...place, fragment: fragment() } });
  }
  const wanted = lesson();
  if (wanted && !place.fragment) dispatch({ LessonWanted: wanted });
  addEventListener("popstate", async () => {
    const page = lesson();
    if (page && !fragment()) dispatch({ LessonWanted: page });
    else if (!(await documents?.followHistory())) dispatch({ Navigated: fragment() });
  });
  listenToKeyboard();
  listenForFiles(dispatch);
  listenToPointer(dispatch);
}

/** What to do for each kind of effect, given what it holds. */
type Performers = {
  [Kind in Effect as Kind extends string ? Kind : keyof Kind]: (payload: Kind[keyof Kind]) => void;
};

function performer(dispatch: Dispatch, documents: TabDocuments | undefined): (effect: Effect) => void {
  // Yew may put an event off until a later task, and a reload can come first.
  const editor = new Editor(dispatch, (edit) => {
    forgetLink();
    documents?.edit(edit);
  });
  const workers: { [Name in Worker]?: EngineWorker } = {
    Viewer: new EngineWorker("Viewer", firstEngine, dispatch),
    Checker: new EngineWorker("Checker", "full", dispatch),
    Reducer: new EngineWorker("Reducer", "full", dispatch),
  };
  let afterFirstPaint: (() => void) | undefined = () => {
    afterFirstPaint = undefined;
    const fetchTheRest = (): void => {
      void editor.loadExtras();
      workOffline(() => dispatch("NewRelease"));
    };
    workers.Viewer?.upgrade().then(fetchTheRest, fetchTheRest);
  };
  const performers: Performers = {
    Ask: ({ worker, ticket, task }) => {
      // Checks start once the views are on screen.
      if (worker === "Checker") afterFirstPaint?.();
      if ("Query" in task) workers[worker]?.ask(ticket, task.Query);
      else void translate(task).then((news) => dispatch({ Heard: [ticket, news] }));
    },
    StopWorker: (worker) => workers[worker]?.stop(),
    LoadLessons: () => dispatch({ LessonsLoaded: keptLessons() }),
    KeepLesson: (kept) => keepLesson(kept, dispatch),
    RemoveLesson: removeLesson,
    NewHistoryEntry: newHistoryEntry,
    ShowRecent: () => void documents?.showRecent(),
    MountEditor: () => editor.mount(document.getElementById("editor") as HTMLElement),
    LoadTheRest: () => afterFirstPaint?.(),
    ShowSession: ({ session, origin }) => {
      documents?.show(session, origin);
      editor.setText(session.source);
    },
    MarkErrors: (errors) => editor.markErrors(errors),
    Decorate: (decor) => {
      light(decor.lit);
      showLesson(decor.lesson);
      editor.decorate(decor);
    },
    Annotate: (notes) => editor.annotate(notes),
    GoToSource: ({ line, column }) => editor.goTo(line, column),
    SaveDocument: ({ session, is_lesson }) => documents?.save(session, is_lesson),
    SaveView: (view) => documents?.saveView(view),
    PublishLink: (packed) => void publishLink(packed, dispatch),
    ForgetLink: forgetLink,
    Copy: ({ text, name }) => void copyOrSave(text, name, dispatch),
    SaveFile: ({ name, bytes }) => saveFile(name, bytes),
    ToggleTheme: toggleTheme,
    Reload: () => location.reload(),
  };
  return (effect) => {
    const [name, payload] = typeof effect === "string" ? [effect] : (Object.entries(effect)[0] ?? []);
    (performers[name as keyof Performers] as (payload: unknown) => void)(payload);
  };
}

async function translate(task: Exclude<Task, { Query: unknown }>): Promise<News> {
  if ("Decompile" in task) return { Decompiled: await decompile(task.Decompile) };
  const compiled = await compile(task.Compile);
  return "failure" in compiled ? { Unanswerable: compiled.failure } : { Compiled: compiled };
}
