import { randomUUID } from "node:crypto";
import type { Needs } from "./machine.ts";

/** Random, so that it tells machines apart and says nothing about any. */
export async function machineId({ state }: Needs<"state">): Promise<string> {
  let id: string = randomUUID();
  await state.sync.update(({ machine = id }) => {
    id = machine;
    return { machine };
  });
  return id;
}
