import { fileURLToPath } from "node:url";
import { oldPluginNotice, takeOverOldWiki } from "../../app/import/old-plugin.ts";
import { HostedReviewer } from "../../app/reflection/hosted-reviewer.ts";
import { Runtime } from "../../app/runtime/runtime.ts";
import { defineTools, offeredIn } from "../../app/tools/tools.ts";
import { messageOf } from "../../model/errors.ts";
import { oneLine } from "../../model/text.ts";
import { isSwitchedOff } from "../../system/environment.ts";
import { COMMAND_HINT, runCommand } from "./command.ts";
import { addBriefing, followConversation } from "./conversation.ts";
import { addGuard } from "./guard.ts";
import { type Context, toolOf } from "./host.ts";
import { feedReviewer } from "./reviews.ts";
import { agentRunner } from "./run-agent.ts";
import { Sessions } from "./sessions.ts";
import { readSettings } from "./settings.ts";
import { addDashboard } from "./web.ts";

export const name = "wikiskill";
export const inject = ["tools", "systemPrompt"];

export function apply(context: Context, config: unknown): void {
  const settings = readSettings(config);
  if (!settings.enabled) return;
  const runtime = new Runtime({
    env: process.env,
    packageDir: fileURLToPath(new URL("..", import.meta.url)),
    overrides: settings.overrides,
    remote: settings.remote || undefined,
  });
  const sessions = new Sessions(context, runtime, { ...settings, isObserved: settings.p3Enabled });
  const reviewer = new HostedReviewer(runtime, agentRunner(context));

  // DSH's logger prints nothing, and standard output is the agent's answer.
  const tell = (notice: string): void => {
    runtime.notices.push(notice);
    runtime.log.write(notice);
    process.stderr.write(`wikiskill: ${oneLine(notice)}\n`);
  };
  // A throw here would keep DSH from starting.
  const add = (part: string, register: () => void): void => {
    try {
      register();
    } catch (error) {
      tell(`DSH did not accept ${part}: ${messageOf(error)}`);
    }
  };

  settings.problems.forEach(tell);
  context.effect(() => {
    runtime.start(async () => {
      const notice = context.baseUrl && (await oldPluginNotice(fileURLToPath(context.baseUrl)));
      if (notice) runtime.notices.push(notice);
      for (const line of await takeOverOldWiki(runtime.machine, settings.root)) runtime.log.write(line);
    });
    return () => runtime.stop();
  });

  const tools = defineTools({
    propose: settings.p2Enabled,
    release: settings.p3Enabled,
    mirror: settings.mirrorProjectLayer,
    guard: runtime.settings.guardEnabled,
    reflect: runtime.settings.reviewEnabled ? (session) => reviewer.reflect(session) : undefined,
  });
  for (const tool of offeredIn(process.env, tools)) {
    add(tool.name, () =>
      context.tools.register(toolOf(tool, (args, { agent }) => tool.call(sessions.of(agent?.session), args))),
    );
  }
  add("the guard", () => addGuard(context, runtime, sessions));
  if (isSwitchedOff(process.env)) return;
  if (settings.injectSection) add("the briefing", () => addBriefing(context, runtime, sessions));
  add("its listeners", () => followConversation(context, runtime, sessions));
  add("the reviewer", () => feedReviewer(context, runtime, sessions, reviewer));
  context.inject(["webServer"], (web) =>
    add("the dashboard", () =>
      addDashboard(web, runtime, () => ({ cwd: sessions.latestWorkspace ?? process.cwd(), dsh: settings })),
    ),
  );
  context.inject(["commands"], ({ commands }) =>
    add("/wikiskill", () =>
      commands.register({
        name: "wikiskill",
        description: "WikiSkill: status, search, sync or reflect",
        input: { hint: COMMAND_HINT },
        handler: ({ agent, rawInput }) =>
          runCommand(runtime, sessions.of(agent?.session), reviewer, rawInput),
      }),
    ),
  );
}
