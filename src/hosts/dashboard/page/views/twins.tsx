import type { JSX } from "preact";
import type { Twin } from "../../../../app/dashboard/inbox.ts";
import { type Action, Actions } from "../parts/actions.tsx";
import { Markdown, MarkdownLine } from "../parts/markdown.tsx";
import { Badge, Time } from "../parts/parts.tsx";
import { useKept } from "../parts/place.ts";
import { t } from "../parts/preferences.ts";
import { href } from "../parts/server.ts";

interface Props {
  name: string;
  twins: Twin[];
  project?: string;
  /** Their fixes differ. */
  areDisputed: boolean;
}

/** Twins side by side. A person picks the one that remains, and of more than two, those that belong together. */
export function Twins({ name, twins, project, areDisputed }: Props): JSX.Element {
  const [keptId, setKeptId] = useKept(`kept ${name}`, twins[0]?.id ?? "");
  const [leftOut, setLeftOut] = useKept<string[]>(`left out ${name}`, []);
  const others = twins.map(({ id }) => id).filter((id) => id !== keptId && !leftOut.includes(id));
  const [patternId, ...from] = others;
  const merge = { action: "merge", patternId, from, into: keptId, project };
  const actions: Action[] = [
    { label: "doMergeTwins", request: merge },
    ...(areDisputed ? [{ label: "doMergeBoth" as const, request: { ...merge, keep: "both" } }] : []),
    { label: "doSeparate", request: { action: "separate", patternId: keptId, from: others, project } },
  ];
  // Nothing that every project sees can be merged into a pattern that only one does.
  const isAnyPortable = twins.some(
    ({ id, transfer }) => transfer !== "project-only" && !leftOut.includes(id),
  );
  return (
    <>
      <div class="pair twins">
        {twins.map((twin) => (
          <div key={twin.id} class={twin.id === keptId ? "kept" : ""}>
            <TwinText twin={twin} />
            <div class="facts">
              <label class="check">
                {t("keepThis")}
                <input
                  type="radio"
                  name={name}
                  checked={twin.id === keptId}
                  disabled={isAnyPortable && twin.transfer === "project-only"}
                  onChange={() => setKeptId(twin.id)}
                />
              </label>
              {twins.length > 2 && twin.id !== keptId && (
                <label class="check">
                  {t("leaveOut")}
                  <input
                    type="checkbox"
                    checked={leftOut.includes(twin.id)}
                    onChange={({ currentTarget }) =>
                      setLeftOut(
                        currentTarget.checked
                          ? [...leftOut, twin.id]
                          : leftOut.filter((id) => id !== twin.id),
                      )
                    }
                  />
                </label>
              )}
            </div>
          </div>
        ))}
      </div>
      <Actions name={name} of={others.length > 0 ? actions : []} />
    </>
  );
}

function TwinText({ twin }: { twin: Twin }): JSX.Element {
  const { id, title, rootCause, general = "", evidence, lastAt, transfer } = twin;
  return (
    <div>
      <p class="title">
        <MarkdownLine text={title} />
      </p>
      <p class="quiet">
        <a href={href("pattern", { id })}>{id}</a> · {t("sessions", evidence)} · <Time at={lastAt} />{" "}
        {transfer === "project-only" && <Badge of="projectOnly" />}
      </p>
      {rootCause && <h3>{t("rootCause")}</h3>}
      {rootCause && <Markdown text={rootCause} />}
      <h3>{t("general")}</h3>
      <Markdown text={general} />
    </div>
  );
}
