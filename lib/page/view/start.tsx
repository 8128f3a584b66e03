// Ways to get files onto the page.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { EXAMPLES, type Example } from "../examples.js";
import { reveal } from "./reveal.js";

type OnFiles = (files: File[]) => void;

export function FileButton({
  label,
  onFiles,
  isMain,
}: {
  label: string;
  onFiles: OnFiles;
  isMain?: boolean;
}): JSX.Element {
  return (
    <label class={`button${isMain ? " main" : ""}`}>
      {label}
      <input
        type="file"
        multiple
        class="unseen"
        onChange={({ currentTarget }) => {
          onFiles([...(currentTarget.files ?? [])]);
          // Or choosing the same file again would raise no event.
          currentTarget.value = "";
        }}
      />
    </label>
  );
}

export function Start({
  onFiles,
  onExample,
}: {
  onFiles: OnFiles;
  onExample: (example: Example) => void;
}): JSX.Element {
  return (
    <>
      <div class="welcome">
        <h2>Find what your measurements are made of</h2>
        <p>
          Unmix spectra, attribute mutations, estimate cell fractions or explain sales. nonneg finds the best
          fit with no negative amounts, and checks its answer.
        </p>
      </div>
      <div class="drop">
        <p>
          <b>Drop one or two files here</b>
        </p>
        <FileButton label="Choose files" onFiles={onFiles} isMain />
        <p class="help">
          One table with everything, or one of components and one of measurements.
          <br />
          Excel, CSV, Parquet, JSON or NumPy, just as you saved them.
        </p>
      </div>
      <h2 class="minor">Or try an example</h2>
      <div class="examples">
        {EXAMPLES.map((example) => (
          <button type="button" onClick={() => onExample(example)}>
            <svg viewBox="0 0 64 32" aria-hidden="true">
              <path d={example.sketch} />
            </svg>
            <b>{example.title}</b> <span>{example.hint}</span>
          </button>
        ))}
      </div>
    </>
  );
}

/** Nothing in two tables tells which one explains the other, so the page asks. */
export function WhichFiles({
  files,
  onTargets,
  onCancel,
}: {
  files: File[];
  onTargets: OnFiles;
  onCancel: () => void;
}): JSX.Element {
  const [ticked, setTicked] = useState<File[]>([]);
  useEffect(() => reveal("which"), [files]);
  const tick = (file: File, isOn: boolean): void =>
    setTicked(files.filter((each) => (each === file ? isOn : ticked.includes(each))));
  const isPair = files.length === 2;
  return (
    <section class="card which" aria-labelledby="which">
      <h2 id="which" tabIndex={-1}>
        {isPair ? "Which file holds" : "Which files hold"} the measurements that you want to explain?
      </h2>
      <p class="help">
        Those are your samples, mixtures, counts or sales. The {isPair ? "other file holds" : "others hold"}{" "}
        what they are made of.
      </p>
      <div class="answers">
        {files.map((file) =>
          isPair ? (
            <button type="button" class="answer" onClick={() => onTargets([file])}>
              <b>{file.name}</b>
            </button>
          ) : (
            <label class="answer">
              <input
                type="checkbox"
                checked={ticked.includes(file)}
                onChange={({ currentTarget }) => tick(file, currentTarget.checked)}
              />
              <b>{file.name}</b>
            </label>
          ),
        )}
      </div>
      <div class="row">
        {!isPair && (
          <button
            type="button"
            class="main"
            disabled={ticked.length === 0 || ticked.length === files.length}
            onClick={() => onTargets(ticked)}
          >
            Continue
          </button>
        )}
        <button type="button" onClick={() => onTargets([])}>
          They are parts of one table
        </button>
        <button type="button" class="quiet" onClick={onCancel}>
          Cancel
        </button>
      </div>
    </section>
  );
}
