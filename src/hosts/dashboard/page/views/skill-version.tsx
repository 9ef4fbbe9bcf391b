import type { JSX } from "preact";
import type { SkillVersion } from "../../../../app/dashboard/skill-page.ts";
import { splitFrontMatter } from "../../../../rules/wiki/recorded-markdown.ts";
import { Bars } from "../parts/bars.tsx";
import { Markdown } from "../parts/markdown.tsx";
import { Badge, Empty, Folded } from "../parts/parts.tsx";
import { t } from "../parts/preferences.ts";
import { Original } from "../parts/text.tsx";
import { intervalText } from "./skills.tsx";

export function Version({ name, of }: { name: string; of: SkillVersion }): JSX.Element {
  const { version, files, problems, evaluation } = of;
  return (
    <>
      <p class="quiet">
        {t("version")} <code>{version.slice(0, 12)}</code>
      </p>
      {problems.map((problem) => (
        <p key={problem} class="notice bad">
          <strong>{t("skillProblem")}</strong> <Original text={problem} />
        </p>
      ))}
      {evaluation ? <Evaluation of={evaluation} /> : <Empty text={t("notEvaluated", name)} />}
      {files.map((file) => (
        <File key={file.path} {...file} />
      ))}
    </>
  );
}

function Evaluation({ of }: { of: NonNullable<SkillVersion["evaluation"]> }): JSX.Element {
  const { holds, decision, cases, runs, model, loaded, interval } = of;
  return (
    <>
      <h3>
        {t("evaluation")} <Badge of={holds ? decision : "void"} />
      </h3>
      <Bars
        areShares
        title={t("evaluation")}
        labels={cases.map((each) => each.name)}
        series={[
          { label: t("without"), data: cases.map((each) => each.baseline), colour: "muted" },
          { label: t("with"), data: cases.map((each) => each.candidate), colour: "accent" },
        ]}
      />
      <p class="quiet">
        {t("runsOn", runs, model)} {loaded !== undefined && t("loadedIn", loaded)} {intervalText(interval)}
      </p>
    </>
  );
}

function File({ path, bytes, executable, text }: SkillVersion["files"][number]): JSX.Element {
  return (
    <details class="file" open>
      <summary>
        {path} {executable && <Badge of="executable" tone="warn" />}
      </summary>
      {text === undefined ? <Empty text={t("binary", bytes)} /> : <FileText path={path} text={text} />}
    </details>
  );
}

function FileText({ path, text }: { path: string; text: string }): JSX.Element {
  if (!path.endsWith(".md")) return <pre>{text}</pre>;
  const { fields, body } = splitFrontMatter(text);
  return (
    <>
      {fields && <pre>{fields}</pre>}
      <Markdown text={body} />
      {/* An agent reads the source, in which a link's address and a table's layout can be seen. */}
      <Folded summary={t("source")} text={text} />
    </>
  );
}

const LINE_CLASSES: Record<string, string> = { "+": "added", "-": "removed", " ": "" };

export function Diff({ text, isOpen }: { text: string; isOpen: boolean }): JSX.Element {
  const patches = text.split(/^diff --git .* "?b\//m).filter(Boolean);
  return (
    <>
      {patches.map((patch) => {
        const [path = "", ...lines] = patch.trimEnd().split("\n");
        const start = lines.findIndex((line) => line.startsWith("@@"));
        return (
          <details key={path} class="file" open={isOpen}>
            <summary>{t("changesTo", path)}</summary>
            <pre class="diff">
              {lines.slice(Math.max(start, 0)).map((line, index) => (
                <span key={index} class={LINE_CLASSES[line.charAt(0)] ?? "quiet"}>
                  {`${line}\n`}
                </span>
              ))}
            </pre>
          </details>
        );
      })}
    </>
  );
}
