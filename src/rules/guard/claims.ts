import { WikiSkillError } from "../../model/errors.ts";
import type { Board, Claim } from "../../model/guard.ts";
import { withoutHostTags } from "../wiki/host-tags.ts";
import { isWithin } from "./paths.ts";

export function liveClaims({ claims }: Board, now: string): Claim[] {
  return claims.filter(({ expiresAt }) => expiresAt > now);
}

/** Claims all the paths or none. An agent's own earlier claim on one is renewed. */
export function withClaims(board: Board, wanted: readonly Claim[], now: string, revision?: number): Board {
  requireRevision(board, revision);
  const live = liveClaims(board, now);
  const overlaps = (a: Claim, b: Claim): boolean =>
    a.agent !== b.agent && (isWithin(a.path, b.path) || isWithin(b.path, a.path));
  const rival = live.find((claim) => wanted.some((ours) => overlaps(claim, ours)));
  if (rival) throw new WikiSkillError("refused", describeClaim(rival));
  return {
    revision: board.revision + 1,
    claims: [...live.filter(({ path }) => wanted.every((ours) => ours.path !== path)), ...wanted],
  };
}

/** With no paths, all the agent's claims go. */
export function withoutClaims(
  board: Board,
  agent: string,
  paths: readonly string[],
  now: string,
  revision?: number,
): Board {
  requireRevision(board, revision);
  const live = liveClaims(board, now);
  const unclaimed = paths.find((path) => !live.some((claim) => claim.agent === agent && claim.path === path));
  if (unclaimed) throw new WikiSkillError("not-found", `You hold no claim on ${unclaimed}.`);
  return {
    revision: board.revision + 1,
    claims: live.filter(
      (claim) => claim.agent !== agent || (paths.length > 0 && !paths.includes(claim.path)),
    ),
  };
}

export function describeClaim({ path, owner, expiresAt }: Claim): string {
  return withoutHostTags(
    `${path} is claimed by ${owner} until ${expiresAt}. Work on something else, or ask for the claim to be released.`,
  );
}

function requireRevision(board: Board, revision = board.revision): void {
  if (revision === board.revision) return;
  throw new WikiSkillError("refused", `The board has moved on to revision ${board.revision}. Read it again.`);
}
