import { basename, dirname, join, posix, resolve } from "node:path";
import { isAcePlaybook, readAcePlaybook } from "../../importers/ace.ts";
import type { ImportResult } from "../../importers/imported.ts";
import type { NoteFormat } from "../../importers/notes/places.ts";
import { isHiddenNote, NOTE_PLACES, RULE_FILES } from "../../importers/notes/places.ts";
import { CURATOR_USAGE, type CuratedSkill, readCuratorUsage } from "../../importers/skill-curator.ts";
import { isToolMetaLesson, readToolMetaLesson } from "../../importers/tool-meta.ts";
import { isExperienceLog, readExperienceLog } from "../../importers/wikiskill-experience.ts";
import { distinct, fieldsOf } from "../../model/collections.ts";
import { invalidInput, messageOf, WikiSkillError } from "../../model/errors.ts";
import { LIMITS } from "../../model/limits.ts";
import { decodeText, parseJson } from "../../model/text.ts";
import { readOldFile } from "../../store/old-wiki.ts";
import { kindOf, namesIn, readSource, walk } from "../../system/disk.ts";
import { dshHome, dshSkillDir, expandPath } from "../../system/environment.ts";

export type Format =
  NoteFormat | "dsh-wikiskill-experience" | "dsh-ace" | "dsh-tool-meta" | "dsh-skill-curator";

export interface Source {
  root: string;
  formats: Set<Format>;
  results: ImportResult[];
  skills: (CuratedSkill & { name: string; path: string; isArchived: boolean })[];
  /** Skills with no proof that an agent wrote them. */
  leftAlone: string[];
  /** The files that may be notes. They are read later, one at a time. */
  noteFiles: string[];
}

const HIDDEN_BUT_OURS = [".ace", ".archive", CURATOR_USAGE];
const HIDDEN_WITH_NOTES = [...NOTE_PLACES, ...Object.keys(RULE_FILES)].map((place) => place.split("/")[0]);
const isMarkdown = (file: string): boolean => /\.(md|markdown)$/i.test(file);
const isOtherNote = (file: string): boolean =>
  /\.mdc$|(^|\/)(\.\w+rules|\.clinerules\/.*\.txt|memory\.jsonl?)$/i.test(file);
const isSkill = (file: string): boolean => /(^|\/)skill\.md$/i.test(file);
const isInAceFolder = (file: string): boolean => /(^|\/)\.?ace\/[^/]+$/i.test(file);

/** Where the four predecessors keep their data, as far as it exists. */
export async function defaultLocations(env: NodeJS.ProcessEnv, cwd: string): Promise<string[]> {
  const home = dshHome(env);
  const profiles = (await namesIn(join(home, "profiles"))).map((name) => join(home, "profiles", name));
  const playbooks = await Promise.all(
    [home, ...profiles].map((dir) =>
      readOldFile(dir, "dsh-ace.json")
        .then((text) => fieldsOf(parseJson(text ?? "{}")).playbookPath)
        .catch(() => {}),
    ),
  );
  const paths = [
    join(home, "experience", "wiki", "raw"),
    join(cwd, ".ace"),
    join(home, "ace"),
    ...playbooks.flatMap((path) =>
      typeof path === "string" && path ? [path, join(dirname(path), "archive.md")] : [],
    ),
    ...[env.META_SKILLS_DIR, env.DSH_SKILLS_ROOT, "~/.dsh/skills", dshSkillDir(env)],
  ].flatMap((path) => (path ? [path.startsWith("~") ? expandPath(path, env) : resolve(cwd, path)] : []));
  const kinds = await Promise.all(paths.map(kindOf));
  return distinct(paths.filter((_, index) => kinds[index]));
}

/** Tells each file's format from its content. Beside a predecessor's data, other Markdown is no lesson. */
export async function readImportSource(path: string, mayBeMarkdown: boolean): Promise<Source> {
  const kind = await kindOf(path);
  if (!kind) throw new WikiSkillError("not-found", `${path} does not exist.`);
  const root = kind === "folder" ? path : dirname(path);
  const isForeign = (name: string): boolean =>
    (name.startsWith(".") && !HIDDEN_BUT_OURS.includes(name) && !HIDDEN_WITH_NOTES.includes(name)) ||
    name === "node_modules";
  const { files, links } =
    kind === "folder" ? await walk(root, "", isForeign) : { files: [basename(path)], links: [] };
  const source: Source = { root, formats: new Set(), results: [], skills: [], leftAlone: [], noteFiles: [] };
  const fullName = (file: string): string => join(root, file).replaceAll("\\", "/");
  const isVisible = (file: string): boolean => !/(^|\/)\./.test(file) || isHiddenNote(file);
  const notes: string[] = [];
  const curated = new Map<string, Map<string, CuratedSkill>>();
  const otherSkills: string[] = [];
  let isPredecessors = false;
  const take = (format: Format, results: readonly ImportResult[]): void => {
    source.formats.add(format);
    for (const result of results) source.results.push(result);
  };

  for (const file of files) {
    const isLog = isExperienceLog(fullName(file));
    const isUsage = posix.basename(file) === CURATOR_USAGE;
    const isOurs =
      isLog || isUsage || (isInAceFolder(fullName(file)) && /(playbook|archive)\.md$/i.test(file));
    if (!isOurs && (isOtherNote(file) || (kind === "file" && /\.jsonl?$/i.test(file)))) notes.push(file);
    const isAgentsOwn =
      file.split("/").some((name) => name.startsWith(".") && HIDDEN_WITH_NOTES.includes(name)) &&
      !isVisible(file);
    if (!isOurs && (!isMarkdown(file) || isAgentsOwn)) continue;
    isPredecessors ||= isOurs;
    try {
      const read = await readSource(root, file, isLog ? LIMITS.inputBytes : LIMITS.documentBytes);
      if ("reason" in read) throw invalidInput(read.reason);
      const text = decodeText(read.bytes);
      if (isLog) take("dsh-wikiskill-experience", readExperienceLog(file, text));
      else if (isUsage) curated.set(posix.dirname(file), readCuratorUsage(text));
      else if (isAcePlaybook(text)) {
        const workspace = /^(.*)\/\.ace\/[^/]+$/.exec(fullName(file))?.[1];
        take(
          "dsh-ace",
          readAcePlaybook(file, text).map((result) =>
            "lesson" in result ? { ...result, workspace } : result,
          ),
        );
      } else if (isSkill(file) && isToolMetaLesson(text)) {
        isPredecessors = true;
        take("dsh-tool-meta", [{ ...readToolMetaLesson(fullName(file), text), path: file }]);
      } else {
        if (isSkill(file)) otherSkills.push(posix.dirname(file));
        notes.push(file);
      }
    } catch (error) {
      if (isOurs || isSkill(file)) source.results.push({ path: file, reason: messageOf(error) });
      else notes.push(file);
    }
  }

  if (!isPredecessors && mayBeMarkdown) {
    source.noteFiles = notes.filter(isVisible);
    for (const link of links.filter(isMarkdown).filter(isVisible))
      source.results.push({ path: link, reason: "is a link, not a file" });
  }
  for (const folder of isPredecessors ? otherSkills : []) {
    const name = posix.basename(folder);
    const parent = posix.dirname(folder);
    // The folder's place counts, whatever state the usage file gives.
    const isArchived = posix.basename(parent) === ".archive";
    const skill = curated.get(isArchived ? posix.dirname(parent) : parent)?.get(name);
    if (skill) source.skills.push({ ...skill, name, path: join(root, folder), isArchived });
    else source.leftAlone.push(name);
  }
  if (curated.size > 0) source.formats.add("dsh-skill-curator");
  return source;
}
