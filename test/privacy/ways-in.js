// The rows of the table in ways-in.slow.test.js: every way by which a text gets into the store. A new way adds a row.

import { appendFileSync } from "node:fs";
import { dirname } from "node:path";
import { AGENT } from "../../src/agents/all.ts";
import { correct } from "../../src/app/dashboard/corrections.ts";
import { importLessons } from "../../src/app/import/import.ts";
import { applyPlaybook, writePlaybook } from "../../src/app/lessons/playbook.ts";
import { findCandidates, mine } from "../../src/app/mining/mine.ts";
import { jobOf } from "../../src/app/reflection/hand-over.ts";
import { learn, planLearning } from "../../src/app/reflection/learn.ts";
import { reflect, workThroughQueue } from "../../src/app/reflection/reflect.ts";
import { reviewerTools } from "../../src/app/reflection/reviewer-tools.ts";
import { saveMoment, sourceOf } from "../../src/app/sessions/trail.ts";
import { adoptFolder } from "../../src/app/skills/adopt-folder.ts";
import { lesson, skillFile } from "../support/lessons.js";
import { writeFiles } from "../support/programs.js";
import { standInAgents } from "../support/reviewer.js";
import { claudeTranscript } from "../support/transcripts.js";

const OVERRIDE = { minCases: 1, minScenes: 1, minRepeat: 1, overrideReason: "a trial" };
const marked = (mark) => lesson({ patternId: mark, title: `The ${mark} service is slow` });
const failure = (mark) => `fatal: could not connect to the ${mark} ledger daemon of the billing cluster`;
const note = (mark) => `# Deploys of ${mark}\n\nAlways call ${mark} before a deploy.\n`;
/** Skills that read alike would be folded into one. */
const ownWords = (mark) =>
  `Ask ${[..."abcdefghijklmnopqrstuvwxyz"].map((letter) => mark + letter).join(", ")}.`;
const person = (cwd) => ({ host: "cli", cwd });
const missing = (mark) => `bash: line 1: ${mark}: command not found`;

/** From a session's trail to the record. In place of the agent, a runner records the mark if its task shows it. */
const reviewerIn = (program) => ({
  takes: program === "claude" ? ["folder", "session"] : ["session"],
  async send({ agent, opened, mark }) {
    const talk = await agent();
    Object.assign(talk.session.caller, { host: program, program });
    await opened.state.settings.update(() => ({
      reviewAgents: [program],
      reviewsPerDay: 1000,
      autoRecord: false,
    }));
    await talk.fail(`${mark} report.py`, missing(mark));
    await talk.pass("python3 report.py");
    // The engine's own turn-end would start the agent.
    await saveMoment(talk.session, { kind: "turn-end", agent: "root", text: "" });
    await workThroughQueue(opened, program, async (job) => {
      const tools = reviewerTools(talk.session.host, program, job, () => {});
      if (job.task.includes(mark))
        await tools.find(({ name }) => name === "wikiskill_record").call(marked(mark));
      return { calls: 1, saved: [] };
    });
    await opened.state.settings.update(() => ({ reviewAgents: [], autoRecord: true }));
  },
});

/**
 * `takes` names the kinds of source that a way can be given. `send` gets the source's keys, and:
 * - `mark`: the word to put into the text; `plain`: a name that does not hold it
 * - `machine`: the person's computer; `opened`: its store, in this process
 * - `agent(id)`: an agent's session that has been wherever the source says
 * A way may refuse. `staysHere`: nothing of it ever goes to the team.
 */
export const WAYS_IN = {
  // It comes first, since an agent is given only a few hints.
  "mine, and an agent that repeats its hints": {
    takes: ["folder"],
    async send({ machine, opened, elsewhere, cwd, mark, plain }) {
      for (const sessionId of [`${plain}-1`, `${plain}-2`]) {
        const rows = [
          { type: "tool_use", id: sessionId, name: "Bash", input: { command: "make deploy" } },
          {
            type: "tool_result",
            tool_use_id: sessionId,
            is_error: true,
            content: `Exit code 1\nerror: ${mark}a rejected ${mark}b for ${mark}c in ${mark}d`,
          },
        ].map((part) => JSON.stringify({ sessionId, cwd, message: { content: [part] } }));
        writeFiles(machine.env.CLAUDE_CONFIG_DIR, { [`projects/p/${sessionId}.jsonl`]: rows.join("\n") });
      }
      await mine(opened);
      const { text } = await elsewhere.use("hint", {});
      await elsewhere.use("record", lesson({ patternId: plain, details: text }));
    },
  },
  "the record tool": {
    takes: ["folder", "session"],
    send: async ({ agent, mark }) => (await agent()).use("record", marked(mark)),
  },
  "the curate tool": {
    takes: ["folder", "session"],
    async send({ agent, elsewhere, mark, plain }) {
      await elsewhere.use("record", lesson({ patternId: plain }));
      await (await agent()).use("curate", {
        action: "revise",
        patternId: plain,
        general: mark,
        reason: mark,
      });
    },
  },
  "the propose tool": {
    takes: ["folder", "session"],
    async send({ agent, elsewhere, mark, plain }) {
      await elsewhere.use("record", lesson({ patternId: plain }));
      const draft = { action: "draft", patternId: plain, instructions: ownWords(mark), ...OVERRIDE };
      await (await agent()).use("propose", draft);
    },
  },
  "hooks, with autoRecord": {
    takes: ["folder", "session"],
    async send({ agent, mark }) {
      for (const id of ["first", "second"]) await (await agent(id)).fail("make deploy", failure(mark));
    },
  },
  "the guard's log": {
    takes: ["folder", "session"],
    staysHere: true,
    send: async ({ agent, mark }) =>
      (await agent()).tell({
        kind: "before-tool",
        name: "Bash",
        arguments: { command: `echo ${mark}` },
      }),
  },
  "the reviewer in dsh": {
    takes: ["folder", "session"],
    async send({ agent, opened, mark }) {
      const { session, caller } = await agent();
      const job = jobOf(await sourceOf(opened, caller()), "Review it.");
      const recordIt = async () => {
        const tools = reviewerTools(session.host, "dsh", job, () => {});
        await tools.find(({ name }) => name === "wikiskill_record").call(marked(mark));
        return { calls: 1, saved: [] };
      };
      await reflect(opened, "dsh", recordIt, job, true);
    },
  },
  ...Object.fromEntries(
    Object.values(AGENT)
      .filter(({ reviewer }) => reviewer)
      .map(({ name }) => [`the reviewer in ${name}`, reviewerIn(name)]),
  ),
  "mine --learn": {
    takes: ["folder"],
    staysHere: true,
    async send({ machine, opened, cwd, mark, plain }) {
      const steps = [
        { command: `${mark} report.py`, exit: 127, output: missing(mark) },
        { command: "python3 report.py" },
      ];
      for (const id of [`${plain}-1`, `${plain}-2`]) {
        const [text] = Object.values(claudeTranscript({ id, cwd, steps }));
        writeFiles(machine.env.CLAUDE_CONFIG_DIR, { [`projects/p/${id}.jsonl`]: text });
      }
      standInAgents(machine, [{ when: mark, calls: [["record", marked(mark)]] }]);
      const plan = await planLearning(opened, (await findCandidates(opened)).candidates, { limit: 10 });
      await learn(opened, plan, new AbortController().signal);
    },
  },
  "the record command": {
    takes: ["folder", "session"],
    async send({ agent, machine, cwd, mark }) {
      const env = { CLAUDE_CODE_SESSION_ID: (await agent()).session.id };
      await machine.attempt("record", { cwd, env, input: JSON.stringify(marked(mark)) });
    },
  },
  "record --file": {
    takes: ["file"],
    send: ({ machine, cwd, put, mark, plain }) =>
      machine.attempt("record", "--file", put(`${plain}.txt`, JSON.stringify(marked(mark))), { cwd }),
  },
  "import FILE": {
    takes: ["file", "ignored", "note"],
    send: ({ opened, cwd, put, mark, plain }) =>
      importLessons(opened, { cwd, path: put(`${plain}.md`, note(mark)) }),
  },
  "import FOLDER": {
    takes: ["file", "ignored", "note"],
    send({ opened, cwd, top, put, mark, plain }) {
      put(`${plain}.md`, note(mark));
      return importLessons(opened, { cwd, path: top });
    },
  },
  "import --yes": {
    takes: ["folder"],
    send({ opened, cwd, mark, plain }) {
      writeFiles(cwd, { [`.claude/rules/${plain}.md`]: `- Always call ${mark} before a deploy.\n` });
      return importLessons(opened, { cwd }, { yes: true });
    },
  },
  "skill adopt --from SKILL": {
    takes: ["file", "ignored"],
    send: ({ opened, cwd, put, mark, plain }) =>
      adoptFolder(opened, person(cwd), dirname(put(`${plain}/SKILL.md`, skillFile(plain, ownWords(mark))))),
  },
  "skill adopt --from FOLDER": {
    takes: ["file", "ignored"],
    send({ opened, cwd, top, put, mark, plain }) {
      put(`${plain}/SKILL.md`, skillFile(plain, ownWords(mark)));
      return adoptFolder(opened, person(cwd), top);
    },
  },
  "the playbook": {
    takes: ["folder"],
    async send({ opened, cwd, mark }) {
      const { path } = await writePlaybook(opened, person(cwd), true);
      appendFileSync(path, `\n## Back up ${mark}\n\nCause: It is lost easily.\n\nFix: Back it up first.\n`);
      await applyPlaybook(opened, person(cwd));
    },
  },
  "the dashboard": {
    takes: ["folder"],
    async send({ agent, opened, elsewhere, mark, plain }) {
      await (await agent()).use("record", lesson({ patternId: plain }));
      const revision = { action: "revise", patternId: plain, general: mark, reason: mark };
      await correct(opened, { cwd: elsewhere.session.caller.cwd }, revision);
    },
  },
};
