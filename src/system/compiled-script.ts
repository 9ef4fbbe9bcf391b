// A third of a short run goes on compiling. V8 can save that work, but on Node 20 only for a classic script.
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { Script } from "node:vm";
import { BUILD } from "../model/build.ts";
import { DAY_MS } from "../model/durations.ts";
import { isPrivate } from "./channel.ts";

interface Compiled {
  code: Buffer;
  /** The kinds of work whose functions are in it. V8 compiles a function when it is first called. */
  uses: string[];
}

/** Runs a CommonJS bundle of this build. Call `keepFor` after each kind of work, to have that start faster next time. */
export function loadCompiled<Exports>(
  bundle: string,
  folder: string,
): { exports: Exports; keepFor(use: string): void } {
  const file = join(folder, `${BUILD}-${process.versions.node}-${process.arch}`);
  const kept = readCompiled(folder, file);
  const source = `(function (module, require) {${readFileSync(bundle, "utf8")}\nreturn module.exports; })`;
  const script = new Script(source, { filename: bundle, cachedData: kept?.code });
  const uses = kept && !script.cachedDataRejected ? kept.uses : [];
  return {
    exports: script.runInThisContext()({}, createRequire(bundle)),
    keepFor(use) {
      if (!uses.includes(use))
        writeCompiled(folder, file, { code: script.createCachedData(), uses: [...uses, use] });
    },
  };
}

/** V8 trusts what it is given, and would crash on a damaged file. */
function readCompiled(folder: string, file: string): Compiled | undefined {
  try {
    if (!isPrivate(folder)) return undefined;
    const bytes = readFileSync(file);
    const end = bytes.indexOf("\n");
    const [checksum, ...uses] = bytes.toString("utf8", 0, end).split(" ");
    const code = bytes.subarray(end + 1);
    return checksum === checksumOf(code) ? { code, uses } : undefined;
  } catch {
    return undefined;
  }
}

function writeCompiled(folder: string, file: string, { code, uses }: Compiled): void {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const other of readdirSync(folder).map((name) => join(folder, name)))
      if (Date.now() - statSync(other).mtimeMs > DAY_MS) rmSync(other, { force: true });
    const scratch = join(folder, `${process.pid}.tmp`);
    const head = Buffer.from(`${[checksumOf(code), ...uses].join(" ")}\n`);
    try {
      writeFileSync(scratch, Buffer.concat([head, code]), { mode: 0o600 });
      renameSync(scratch, file);
    } finally {
      rmSync(scratch, { force: true });
    }
  } catch {
    // A full or read-only disk only costs time.
  }
}

function checksumOf(bytes: Buffer): string {
  return createHash("sha1").update(bytes).digest("hex");
}
