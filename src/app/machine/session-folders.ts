import { expandPath } from "../../system/environment.ts";
import type { Caller } from "./caller.ts";
import type { Needs } from "./machine.ts";

/** A command that an agent runs draws on all that its session has worked in, wherever its shell stands now. */
export function withFoldersOf(
  { options, state }: Needs<"options" | "state">,
  caller: Caller,
  session: string | undefined,
): Caller {
  const origins = (session ? state.conversations.read(session)?.origins : undefined) ?? [];
  const folders = origins.map((folder) => expandPath(folder, options.env));
  return { ...caller, otherFolders: [...(caller.otherFolders ?? []), ...folders] };
}
