import { HookClient } from "./hook-client.ts";
import { callbacksFor, type PluginInput } from "./version-1.ts";
import type { Context } from "./version-2.ts";
import { register } from "./version-2.ts";

/** For OpenCode 1. The files that earlier releases wrote call this. */
export function pluginWith(node: string, flags: readonly string[]): (input: PluginInput) => Promise<object> {
  return async (input) => callbacksFor(new HookClient(node, flags, input.directory), input);
}

/** One plugin for both versions: the first calls `server`, and the second `setup`. `node` is the Node to run. */
export function definitionWith(node: string, flags: readonly string[]): object {
  return {
    id: ["wikiskill", ...flags].join(""),
    server: pluginWith(node, flags),
    // The later releases of OpenCode 1 call this too, with no sessions to hook.
    setup: (context: Context) =>
      context.session && register(new HookClient(node, flags, context.location.directory), context),
  };
}
