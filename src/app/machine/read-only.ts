import { allowPushes, arePushesBlocked, blockPushes } from "../../git/push-block.ts";
import { WikiSkillError } from "../../model/errors.ts";
import { keepUnsentLocal } from "../../store/sync/exchange.ts";
import type { Needs } from "./machine.ts";

/**
 * Has git enforce `readOnly` too, since the first release ignores that setting and may share the store.
 * What that release has recorded for the team in the meantime stays on this machine.
 */
export async function enforceReadOnly(machine: Needs<"identity" | "state" | "store">): Promise<void> {
  const { store, state } = machine;
  // A host's own `readOnly` binds that host alone.
  const { readOnly, remote } = await state.settings.read();
  if (readOnly && remote !== undefined) return blockPushes(store.repo, remote);
  if (!arePushesBlocked(store.repo)) return;

  const trouble = await store.committer.commit();
  if (trouble) throw new WikiSkillError("git-failed", trouble);
  const author = await machine.identity.author();
  await store.committer.withBranches(() =>
    keepUnsentLocal(store.repo, author, (ids) =>
      store.kept.add([{ ids, reason: "read-only", projects: [] }]),
    ),
  );
  await allowPushes(store.repo);
}
