import type { ComponentChildren, JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { type Example, exampleSetup } from "../examples.js";
import { withDropped } from "../form/dropped.js";
import { placeOf, problemOf } from "../form/problems.js";
import { EMPTY_SETUP, type Setup } from "../form/setup.js";
import { withChanges } from "../form/texts.js";
import { FormContext } from "../state/form.js";
import { useDrop } from "../state/use-drop.js";
import { useFit } from "../state/use-fit.js";
import { useInspection } from "../state/use-inspection.js";
import { FitBar } from "./fit-bar.js";
import { Model } from "./model.js";
import { Result } from "./result.js";
import { PROBLEM_ID, reveal } from "./reveal.js";
import { FileButton, Start, WhichFiles } from "./start.js";
import { Tables } from "./tables.js";

function Step({
  id,
  number,
  title,
  children,
}: {
  id: string;
  number: number;
  title: string;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <section aria-labelledby={id}>
      <h2 id={id} tabIndex={-1}>
        <span aria-hidden="true">{number}</span> {title}
      </h2>
      {children}
    </section>
  );
}

export function App(): JSX.Element {
  const [setup, setSetup] = useState(EMPTY_SETUP);
  const [isExample, setExample] = useState(false);
  const [unplaced, setUnplaced] = useState<File[]>();
  const [notice, setNotice] = useState<{ text: string; isProblem?: boolean }>();
  const inspecting = useInspection(setup);
  const fitting = useFit();
  const { fitted, failure } = fitting;
  const problem = inspecting.problem ?? (failure?.setup === setup ? failure.problem : undefined);
  const hasFiles = setup.X.length > 0;
  useEffect(() => reveal(hasFiles ? "files" : "top", "nearest"), [hasFiles, setup.X, setup.y]);
  useEffect(() => void (failure?.problem && reveal(PROBLEM_ID)), [failure]);
  useEffect(() => void (hasFiles || fitting.clear()), [hasFiles]);

  const begin = (next: Setup): void => {
    // The user's own files take an example's place.
    if (isExample) fitting.clear();
    setExample(false);
    setUnplaced(undefined);
    setNotice(undefined);
    setSetup(next);
  };
  const own = isExample || !hasFiles ? EMPTY_SETUP : setup;
  const addFiles = (files: File[]): void => {
    if (files.length === 0) return;
    withDropped(own, files).then(
      (placement) => {
        if ("unplaced" in placement) return setUnplaced(placement.unplaced);
        begin(placement.setup);
        if (placement.replaced.length > 0)
          setNotice({
            text: `Replaced ${placement.replaced.join(", ")}, and kept your settings. To use two files of one name, rename one.`,
          });
      },
      (error: unknown) => {
        setNotice({ text: problemOf(error).message, isProblem: true });
        reveal("top");
      },
    );
  };
  const place = (y: File[]): void => {
    const X = unplaced?.filter((file) => !y.includes(file)) ?? [];
    // Roles that were chosen for one table do not carry over to two.
    const changes: Record<string, string> =
      y.length === 0 ? { combine: "rows" } : own.y.length === 0 ? { target: "" } : {};
    begin({ X, y, texts: withChanges(own.texts, changes) });
  };
  const tryExample = (example: Example): void => {
    const next = exampleSetup(example);
    begin(next);
    setExample(true);
    fitting.start(next);
  };
  const isDragging = useDrop(addFiles);

  return (
    <FormContext.Provider
      value={{ setup, update: setSetup, problem: problem && { ...problem, ...placeOf(problem, setup) } }}
    >
      <header>
        <h1 id="top" tabIndex={-1}>
          <svg viewBox="0 0 16 16" aria-hidden="true">
            <path d="M1 9h4v6H1zM6 1h4v14H6zM11 13h4v2h-4z" />
          </svg>
          nonneg
        </h1>
        <p>Your files never leave this computer.</p>
        {hasFiles && (
          <button type="button" class="quiet" onClick={() => begin(EMPTY_SETUP)}>
            Start over
          </button>
        )}
      </header>
      <main class={isDragging ? "dragging" : ""}>
        {notice && (
          <p class={notice.isProblem ? "problem" : "advice"} role="alert">
            {notice.text}
          </p>
        )}
        {unplaced && (
          <WhichFiles files={unplaced} onTargets={place} onCancel={() => setUnplaced(undefined)} />
        )}
        {!hasFiles && !unplaced && <Start onFiles={addFiles} onExample={tryExample} />}
        {hasFiles && (
          <div hidden={!!unplaced}>
            <Step id="files" number={1} title="Check your tables">
              <Tables inspecting={inspecting} />
              <FileButton
                label={isExample ? "Use your own files" : "Add or replace a file"}
                onFiles={addFiles}
              />
            </Step>
            <Step id="model" number={2} title="Choose the model">
              <Model timeConstants={inspecting.inspection?.timeConstants} />
            </Step>
            <FitBar fitting={fitting} inspecting={inspecting} />
            {fitted && (
              <Step id="result" number={3} title="See the result">
                {fitted.setup !== setup && (
                  <p class="advice">This result is of earlier settings. Fit again to update it.</p>
                )}
                <Result key={fitted.serial} fitted={fitted} />
              </Step>
            )}
          </div>
        )}
      </main>
    </FormContext.Provider>
  );
}
