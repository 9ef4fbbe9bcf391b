import * as z from "zod";
import { fieldsOf } from "../../model/collections.ts";
import { codeOf, messageOf, validate } from "../../model/errors.ts";
import type { Declaration } from "../../model/guard.ts";
import { lessonInput } from "../../model/records.ts";
import {
  curateInput,
  guardInput,
  pageInput,
  proposeInput,
  releaseInput,
  searchInput,
} from "../../model/tool-inputs.ts";
import { plainArguments } from "../../rules/session/arguments.ts";
import { bounded } from "../../rules/session/bounded.ts";
import { bothEnds } from "../../rules/session/trajectory.ts";
import { replacingHostTags, withoutHostTags } from "../../rules/wiki/host-tags.ts";
import { isSwitchedOff } from "../../system/environment.ts";
import { record } from "../lessons/record.ts";
import type { Caller } from "../machine/caller.ts";
import type { AgentSession } from "../sessions/agent-session.ts";
import { callerOf, conversationOf } from "../sessions/agent-session.ts";
import { announce } from "../sessions/announcements.ts";
import { answerEvent } from "../sessions/engine.ts";
import { keepDeclarations } from "../sessions/guarding.ts";
import type { SessionHost } from "../sessions/session-host.ts";
import { hints } from "./hints.ts";
import { lookUpLessons } from "./look-up.ts";

const NOTE_CHARS = 8000;

export interface Tool {
  name: string;
  description: string;
  /** JSON Schema. */
  parameters: { type: "object"; properties: Record<string, object>; required?: string[] };
  isReadOnly: boolean;
  /** Never throws: a failure is `ok: false` with a `note`. The reply is plain JSON. */
  call(session: AgentSession, args: unknown): Promise<Record<string, unknown>>;
}

export interface ToolOptions {
  propose?: boolean;
  release?: boolean;
  /** For hosts that cannot promise to put the briefing in the prompt. */
  briefingInHint?: boolean;
  mirror?: boolean;
  guard?: boolean;
  reflect?: (session: AgentSession) => Promise<object>;
}

interface Definition<Shape extends z.ZodRawShape> {
  description: string;
  input: z.ZodObject<Shape, z.core.$ZodObjectConfig>;
  help?: Partial<Record<keyof Shape, string>>;
  isReadOnly?: true;
  /** It has calls that only read, and whose replies can be long. */
  isPaged?: true;
  run(from: ToolUser, args: unknown): Promise<object>;
}

interface ToolUser {
  host: SessionHost;
  session: AgentSession;
  /** With all the origins of its session. */
  caller: Caller;
}

/** The tools of every host. Each word here is paid for in every request, so there are few. */
export function defineTools({ briefingInHint, mirror, reflect, ...offered }: ToolOptions = {}): Tool[] {
  const tools = [
    define("wikiskill_record", {
      description:
        "Record a lesson for later agents: a mistake you fixed, a user's correction, or a strategy that worked. " +
        "A new pattern needs kind, title, rootCause and general. If a known one happened again, send only patternId and again: true. " +
        "Skip typos, outages and what the code already says.",
      input: lessonInput
        .partial()
        .extend({ patternId: lessonInput.shape.patternId, again: z.boolean().optional() }),
      help: {
        patternId: "Names the kind of mistake, like stale-lockfile. Reuse an existing id.",
        title: "The problem, in a line.",
        rootCause: "Why it happened: the wrong assumption, not the symptom.",
        general: "A strategy that prevents it elsewhere too, not this case's workaround.",
        errorDescription: "The error verbatim; later failures are matched against it.",
        when: "When it applies.",
        evidence: "How you confirmed the fix.",
        transfer: "project-only keeps it to this project. Default: conditional.",
        files: "Paths or globs that it is about.",
        commands: "Starts of shell commands to warn of when they are run, like python3 -m pytest.",
        keywords: "Other words to find it by.",
        expires: "For a workaround: its last day.",
        details: "Long text; searched, never put in a prompt.",
      },
      async run({ host, caller, session }, args) {
        const recorded = await record(host.machine, caller, [{ value: withWording(session, args) }]);
        await noteAnswer(session);
        await host.attempt("Announcing", () => announce(host.machine, caller, session.id, recorded));
        if (mirror)
          await host.attempt("Mirroring", async () =>
            (await import("../import/take-over.ts")).mirrorRecord(host.machine, caller.cwd, recorded),
          );
        return recorded;
      },
    }),
    define("wikiskill_hint", {
      description: briefingInHint
        ? "Get the team's most important lessons for this project. Call it when you start a task."
        : "List this session's failures and user corrections, to judge whether any deserves a lesson.",
      input: z.object({}),
      isReadOnly: true,
      run: ({ session, caller }) => hints(session, caller, briefingInHint === true),
    }),
    define("wikiskill_search", {
      description:
        "Look up the team's lessons, before unfamiliar work or after a failure. Give one of query, error, request and patternId.",
      input: searchInput,
      help: {
        query: "Words, in any language.",
        error: "A failure's output; finds its lesson or nothing.",
        request: "A task; with files, finds the lessons that bear on it.",
        patternId: "Gets the whole page.",
      },
      isReadOnly: true,
      isPaged: true,
      run: ({ host, caller }, args) => lookUpLessons(host.machine, caller, args),
    }),
    define("wikiskill_curate", {
      description:
        "Correct a pattern: revise its text, retract it if wrong, merge it into its twin, or restore it to undo those two; each needs a reason, and nothing is erased. " +
        "confirm says that it still holds, and separate that it is no twin of others. Vote a lesson that you followed helpful or harmful. status lists what needs judgement, and duplicates the twins.",
      input: curateInput,
      isPaged: true,
      help: {
        into: "For merge: the pattern that remains.",
        from: "More patterns to merge or separate.",
        keep: "For confirm, in a dispute; or for merge.",
        about: "For confirm: the one matter that it answers.",
        rival: "The dispute, as status names it.",
        errors: "All its errors; errorDescription replaces only the first.",
        empty: "Fields to empty.",
        basis: "From a dryRun: refuse if anything has changed.",
        records: "Retract only these, or a session's or a writer's. For undo: the corrections.",
        operations: "A batch, all or nothing: objects with these same keys.",
      },
      async run({ host, caller, session }, args) {
        const curated = await (await import("../lessons/curate.ts")).curate(host.machine, caller, args);
        if (/^(revise|retract)$/i.test(String(fieldsOf(args).action))) await noteAnswer(session);
        return curated;
      },
    }),
    offered.propose !== false &&
      define("wikiskill_propose", {
        description:
          "Check whether a pattern has the evidence for a skill (status), draft the skill, or discard all waiting drafts (reset). " +
          "To improve a skill, read it by name, then patch it. A draft is not a skill.",
        input: proposeInput,
        isPaged: true,
        help: {
          patternId: "Default: the best one with no draft.",
          description: "When an agent should load the skill.",
          instructions: "Its Markdown body. Default: composed from the pattern.",
          version: "For patch: as read returned it.",
          path: "Default: SKILL.md. Or a file in references/, scripts/, templates/ or assets/.",
          old: "Text that occurs once. Without it, new is the whole file.",
          projects: "Install it only in these folders' projects.",
          absorbs: "Skills that the patched one replaces.",
          minRepeat: "The min* figures override the gate; the reviewer is told.",
          confirmReset: "Only if the user asked for the reset.",
        },
        run: async ({ host, caller }, args) =>
          (await import("../skills/propose.ts")).proposeOrPatch(host.machine, caller, args),
      }),
    offered.release !== false &&
      define("wikiskill_release", {
        description:
          "List skills (status) or their loads (receipts). publish asks a person to review a draft; only their merge installs it. " +
          "rollback switches a skill off here and asks for its revert. Both are dry runs until confirmed.",
        input: releaseInput,
        isPaged: true,
        help: { confirm: "Only after the user agreed.", approvalToken: "Older form of confirm." },
        run: async ({ host, caller }, args) =>
          (await import("../skills/release.ts")).release(host.machine, caller, args),
      }),
    offered.guard === true &&
      define("wikiskill_guard", {
        description:
          "prepare declares one delete, push or publish before you run it. claim keeps other agents from writing to paths; release ends that; board lists claims.",
        input: guardInput,
        help: {
          targets: "Paths to delete.",
          target: "Where you push or publish.",
          scope: "For a bulk delete, with the next three.",
          revision: "Act only if the board is unchanged.",
        },
        async run({ host, caller, session }, args) {
          const { useGuard } = await import("../guard/declarations.ts");
          const declarations: Declaration[] = [];
          const reply = await useGuard(host.machine, caller, args, declarations);
          await keepDeclarations(session, declarations);
          return reply;
        },
      }),
    reflect !== undefined &&
      define("wikiskill_reflect", {
        description:
          "Have the reviewer read this session now, and record what it taught. It costs a model call.",
        input: z.object({}),
        run: ({ session }) => reflect(session),
      }),
  ];
  return tools.filter((tool) => tool !== false);
}

/** A lesson that is confirmed for an error which only resembled it will know that wording too. */
function withWording(session: AgentSession, args: unknown): unknown {
  const { again, patternId } = fieldsOf(args);
  const wordings = new Map(Object.entries(again === true ? conversationOf(session).wordings : {}));
  const errorDescription = wordings.get(String(patternId));
  return errorDescription === undefined ? args : { errorDescription, ...fieldsOf(args) };
}

/** Only a session that follows its failures has an ask to answer. What was stored is safe whatever happens here. */
async function noteAnswer(session: AgentSession): Promise<void> {
  if (
    !Object.values(conversationOf(session).agents).some(
      ({ open, pressingAsk, isJustAsked }) => open.length > 0 || pressingAsk || isJustAsked,
    )
  )
    return;
  await session.host.attempt("Noting a record", () =>
    answerEvent({ ...session, caller: callerOf(session) }, { kind: "recorded" }),
  );
}

/** With WIKISKILL_OFF the guard stays, and so must the way to declare a command to it. */
export function offeredIn(env: NodeJS.ProcessEnv, tools: Tool[]): Tool[] {
  return isSwitchedOff(env) ? tools.filter(({ name }) => name === "wikiskill_guard") : tools;
}

function define<Shape extends z.ZodRawShape>(
  name: string,
  { description, input, help = {}, isReadOnly, isPaged, run }: Definition<Shape>,
): Tool {
  const { properties = {}, required } = z.toJSONSchema(isPaged ? input.extend(pageInput.shape) : input, {
    io: "input",
  });
  const types = new Map(Object.entries(properties).map(([key, property]) => [key, fieldsOf(property).type]));
  const described = Object.entries(properties).map(([key, property]) => {
    // Limits are checked, and explained, when a call breaks them.
    const { type, enum: choices, items } = fieldsOf(property);
    return [
      key,
      {
        type,
        enum: choices,
        items: items && { type: fieldsOf(items).type },
        description: fieldsOf(help)[key],
      },
    ];
  });
  return {
    name,
    description,
    parameters: plain({ type: "object", properties: Object.fromEntries(described), required }),
    isReadOnly: isReadOnly ?? false,
    async call(session, args) {
      const { host } = session;
      try {
        const given = plainArguments(args, types);
        const { offset: _, ...withoutOffset } = given;
        const { offset = 0 } = isPaged ? validate(pageInput, given) : {};
        const from = (): ToolUser => ({ host, session, caller: callerOf(session) });
        const reply = await host.finish(host.ready.then(() => run(from(), isPaged ? withoutOffset : given)));
        const onlyReads =
          given.operations === undefined &&
          /^(status|read|receipts|duplicates)$/i.test(String(given.action ?? "status"));
        // A patch has to quote a skill's file exactly.
        const isVerbatim = /^read$/i.test(String(given.action));
        const shown = isVerbatim ? { ...reply } : JSON.parse(JSON.stringify(reply, replacingHostTags));
        return plain(bounded(shown, offset, isPaged === true && onlyReads));
      } catch (error) {
        host.log.write(`${name} failed: ${codeOf(error) ?? messageOf(error)}`);
        const note = withoutHostTags(bothEnds(messageOf(error), NOTE_CHARS));
        return { ok: false, code: codeOf(error) ?? "internal", note };
      }
    },
  };
}

/** DSH rejects a value that has an undefined property. */
function plain<Value>(value: Value): Value {
  return JSON.parse(JSON.stringify(value));
}
