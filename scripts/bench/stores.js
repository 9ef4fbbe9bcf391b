// The stores that the measures run on. Each can be made by today's program, or by the first release's.
import { join } from "node:path";
import { cleanEnv, succeed } from "../../test/support/programs.js";
import { history, lessonAt } from "./data.js";
import { ensure } from "./timing.js";

/** A machine that has joined a remote with `size` records, one commit each. */
export async function teamOf(world, size, { name = "alice", cli, lessons = lessonAt } = {}) {
  const machine = world.machine(name, { cli });
  const remote = await joinNewRemote(world, machine, name);
  await succeed("git", ["--git-dir", remote, "fast-import", "--quiet"], {
    env: machine.env,
    input: history(size, 0, lessons),
  });
  await machine.git("--git-dir", remote, "gc", "--quiet");
  ensure((await machine.json("sync")).pulled === size, "records are missing");
  return { world, remote, machine, size, lessons };
}

/** The same records, on a machine with no team. */
export async function aloneOf(world, size, { name = "alone", cli } = {}) {
  const machine = world.machine(name, { cli });
  await machine.json("init");
  await succeed("git", ["--git-dir", join(machine.root, "repo.git"), "fast-import", "--quiet"], {
    env: machine.env,
    input: history(size, 0, lessonAt, "local"),
  });
  ensure((await machine.found(lessonAt(0).title)).length > 0, "records are missing");
  return { world, machine, size, lessons: lessonAt };
}

/** A machine with no team, filled by one `record --file`. */
export async function batchOf(world, size, { name = "batch", cli } = {}) {
  const machine = world.machine(name, { cli });
  const { ids } = await machine.record(Array.from({ length: size }, (_, index) => lessonAt(index)));
  ensure(ids.length === size && (await machine.found(lessonAt(0).title)).length > 0, "records are missing");
  return { world, machine, size, lessons: lessonAt };
}

export const STORES = { team: teamOf, alone: aloneOf, batch: batchOf };

async function joinNewRemote(world, machine, name) {
  const remote = join(world.dir, "remotes", name, "experience.git");
  await succeed("git", ["init", "--quiet", "--bare", "--initial-branch=main", remote], {
    env: cleanEnv(join(world.dir, "remotes")),
  });
  await machine.json("init", "--remote", remote);
  return remote;
}

/** A lesson that the store has, another for each round. */
export const known = ({ size, lessons }, round) => lessons((round * 3571) % size);
export const queryFor = ({ title }) => title.split(" ").slice(0, 3).join(" ");
