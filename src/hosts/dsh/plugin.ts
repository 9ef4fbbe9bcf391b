import { fileURLToPath } from "node:url";
import { oldPluginNotice } from "../../app/agents/old-plugin.ts";
import { Resident } from "../../app/agents/resident.ts";
import { takeOver } from "../../app/agents/take-over.ts";
import { defineTools } from "../../app/agents/tools.ts";
import { messageOf } from "../../model/errors.ts";
import { oneLine } from "../../model/text.ts";
import { COMMAND_HINT, runCommand } from "./command.ts";
import { addBriefing, followConversation } from "./conversation.ts";
import type { Context } from "./host.ts";
import { Sessions } from "./sessions.ts";
import { readSettings } from "./settings.ts";

export const name = "wikiskill";
export const inject = ["tools", "systemPrompt"];

export function apply(context: Context, config: unknown): void {
  const settings = readSettings(config);
  if (!settings.enabled) return;
  const resident = new Resident({
    env: process.env,
    packageDir: fileURLToPath(new URL("..", import.meta.url)),
    overrides: settings.overrides,
    remote: settings.remote || undefined,
  });
  const sessions = new Sessions(context, resident, settings);

  // DSH's logger prints nothing, and standard output is the agent's answer.
  const tell = (notice: string): void => {
    resident.notices.push(notice);
    resident.log.write(notice);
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
    resident.start(async () => {
      const notice = context.baseUrl && (await oldPluginNotice(fileURLToPath(context.baseUrl)));
      if (notice) resident.notices.push(notice);
      for (const line of await takeOver(resident.machine, settings.root)) resident.log.write(line);
    });
    return () => resident.stop();
  });

  for (const tool of defineTools({
    propose: settings.p2Enabled,
    release: settings.p3Enabled,
    mirror: settings.mirrorProjectLayer,
  })) {
    add(tool.name, () =>
      context.tools.register({
        name: tool.name,
        description: tool.description,
        parameters: tool.parameters,
        output: {
          schema: { type: "object" },
          render: (_, value) => [{ type: "text", text: JSON.stringify(value) }],
        },
        execute: (args, { agent }) => tool.call(sessions.of(agent?.session), args),
      }),
    );
  }
  if (settings.injectSection) add("the briefing", () => addBriefing(context, resident, sessions));
  add("its listeners", () => followConversation(context, resident, sessions, settings.p3Enabled));
  context.inject(["commands"], ({ commands }) =>
    add("/wikiskill", () =>
      commands.register({
        name: "wikiskill",
        description: "WikiSkill: status, search or sync",
        input: { hint: COMMAND_HINT },
        handler: ({ agent, rawInput }) => runCommand(sessions.of(agent?.session), rawInput),
      }),
    ),
  );
}
