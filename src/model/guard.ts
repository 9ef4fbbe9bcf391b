import * as z from "zod";

const claim = z.object({
  path: z.string(),
  /** Who holds it, and the name that they gave. */
  agent: z.string(),
  owner: z.string(),
  expiresAt: z.string(),
});

export const board = z.object({ revision: z.int().default(0), claims: z.array(claim).default([]) });

export type Claim = z.output<typeof claim>;
export type Board = z.output<typeof board>;

/** What an agent has said it is about to do. */
export type Declaration = { id: string; expiresAt: string } & (
  | { kind: "delete"; targets: string[] }
  | { kind: "bulk"; scope: string; expectedCount: number; backup: string; fingerprint: string }
  | { kind: "publish"; target: string[] }
);

export interface Decision {
  allowed: boolean;
  /** Why not, and what to do next. */
  reason: string;
  /** The declarations that it uses up. */
  spent: string[];
}

export function withPaths(declaration: Declaration, rewrite: (path: string) => string): Declaration {
  switch (declaration.kind) {
    case "delete":
      return { ...declaration, targets: declaration.targets.map(rewrite) };
    case "bulk":
      return { ...declaration, scope: rewrite(declaration.scope), backup: rewrite(declaration.backup) };
    case "publish":
      return declaration;
  }
}
