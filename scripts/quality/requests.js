import { join, resolve } from "node:path";
import { NETWORK } from "../../test/support/meaning.js";
import { FIXTURES } from "../../test/support/programs.js";
import { countOf, newMachine, PLACEHOLDERS, rowsIn, search } from "./store.js";

const SMALL_TALK = [
  ..."yes|go ahead|thanks, that worked|continue|try again|looks good to me|what did you change?".split("|"),
  ..."no, the other one|can you explain that more simply?|ok do it|hello|please stop|好的|继续|谢谢，可以了".split(
    "|",
  ),
];

const reportsIn = (folder) => rowsIn(join(folder, "reports.jsonl"));

export async function duplicates({ folder, world, meaning }) {
  const reports = reportsIn(folder);
  const machine = newMachine(world);
  await machine.record(
    reports.map(({ id, title, body }) => ({ ...PLACEHOLDERS, patternId: id, title, errorDescription: body })),
  );
  if (meaning) await machine.text("meaning", "on", { env: NETWORK });
  const asked = reports.filter((report) => report.duplicates.length > 0);
  const queries = asked.map(({ title, body }) => ({ query: `${title}\n${body}`, limit: 6 }));
  const found = await search(machine, queries);
  const isFound = (report, index) =>
    found[index]
      .filter((id) => id !== report.id)
      .slice(0, 5)
      .some((id) => report.duplicates.includes(id));
  return { reports: asked.length, amongFirstFive: countOf(asked, isFound) };
}

/** Imports folders of notes, and asks for the pointers of the tasks that cite them. */
export function tasksIn(noteFolders, file) {
  return async ({ folder, world, meaning, explain }) => {
    const machine = newMachine(world);
    for (const notes of noteFolders) await machine.text("import", resolve(folder, notes));
    if (meaning) await machine.text("meaning", "on", { env: NETWORK });

    const tasks = rowsIn(join(folder, file));
    const unrelated = reportsIn(folder).filter((_, index) => index % 12 === 0);
    const toldCited = async (inputOf) => {
      const found = await search(machine, tasks.map(inputOf));
      const missed = tasks.filter(
        ({ cited }, index) => !cited.some((name) => found[index].includes(idOf(name))),
      );
      for (const { request, cited } of missed) explain(request.split("\n")[0], cited);
      return tasks.length - missed.length;
    };
    const answered = async (requests) => {
      const inputs = requests.map((request) => ({ request }));
      return countOf(await search(machine, inputs), (ids) => ids.length > 0);
    };
    return {
      tasks: tasks.length,
      toldCited: await toldCited(({ request, files }) => ({ request, files })),
      shortToldCited: await toldCited(({ request }) => ({ request: request.split("\n")[0] })),
      unrelated: unrelated.length,
      unrelatedAnswered: await answered(
        unrelated.map(({ title, body }) => `${title}\n${body.slice(0, 700)}`),
      ),
      shortUnrelatedAnswered: await answered(unrelated.map(({ title }) => title)),
      smallTalkAnswered: await answered(SMALL_TALK),
    };
  };
}

/** What people type, against short lessons as agents record them. */
export async function typed({ world, ...flags }) {
  const machine = newMachine(world);
  const lessons = rowsIn(join(FIXTURES, "typed", "lessons.jsonl"));
  await machine.record(lessons.map((lesson) => ({ kind: "failure", ...lesson })));
  return scoreTyped(machine, "requests.jsonl", flags);
}

/** The same against long notes, of which half are asked about something that their opening does not say. */
export async function typedForNotes({ folder, world, ...flags }) {
  const machine = newMachine(world);
  await machine.text("import", resolve(folder, "lessons"));
  return scoreTyped(machine, "requests-for-notes.jsonl", flags);
}

/** A phrase is searched for, and the rest are requests. Where nothing is cited, any answer counts. */
async function scoreTyped(machine, file, { meaning, explain }) {
  if (meaning) await machine.text("meaning", "on", { env: NETWORK });
  const rows = rowsIn(join(FIXTURES, "typed", file));
  const inputOf = ({ kind, request }) => (kind.startsWith("phrase") ? { query: request } : { request });
  const found = await search(machine, rows.map(inputOf));
  const counts = {};
  for (const [index, { kind, request, cited }] of rows.entries()) {
    const hasLesson = cited.length > 0;
    const isFound = found[index].some((id) => !hasLesson || cited.map(idOf).includes(id));
    if (isFound !== hasLesson) explain(kind, request, found[index]);
    counts[kind] ??= { found: 0, of: 0 };
    counts[kind].found += Number(isFound);
    counts[kind].of++;
  }
  return counts;
}

const idOf = (fileName) => fileName.replace(/^\d{4}-\d\d-\d\d-|\.md$/g, "").toLowerCase();
