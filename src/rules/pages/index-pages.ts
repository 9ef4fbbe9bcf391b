import { distinct, groupBy } from "../../model/collections.ts";
import { patternPagePath } from "../../model/layout.ts";
import { ofType } from "../../model/ledger.ts";
import { compareText, count, figure } from "../../model/text.ts";
import { isStopWord } from "../search/terms.ts";
import type { Pattern, Wiki } from "../wiki/fold.ts";
import { inline, link } from "../wiki/markdown.ts";
import { richLine } from "../wiki/rich-text.ts";
import type { Page } from "./paging.ts";
import { paginate } from "./paging.ts";

const FRONT = "knowledge/index.md";
/** A list of up to this many patterns is not split further. */
const SHORT_LIST = 40;
const FRONT_PATTERNS = 15;
const FRONT_PROJECTS = 12;
const FRONT_TOPICS = 24;
const SMALLEST_TOPIC = 4;
const OTHER = "other";
const LINE_CHARS = 240;

interface Group {
  name: string;
  path: string;
  patterns: Pattern[];
}

/** A short front page and, for a large wiki, a page for each project and each of its topics. */
export function indexPages(wiki: Wiki): Page[] {
  const patterns = [...wiki.patterns.values()];
  const title = "What our agents have learned";
  const introduction = [
    `${count(patterns.length, "pattern")}, best evidenced first. Also: [log](logs.md) · [figures](stats.md) · [skills](skill-impact.md).`,
    "WikiSkill compiles these pages from the records in `raw/`. To change one, use `wikiskill curate`.",
  ];
  if (patterns.length <= SHORT_LIST)
    return paginate(FRONT, title, [...introduction, ...linesOf(patterns, FRONT)]);

  const projects = projectsAmong(patterns).map((project) => ({ ...project, topics: topicsOf(project) }));
  const all = "knowledge/index/projects.md";
  const recurring = patterns.filter(({ evidence }) => evidence > 1).slice(0, FRONT_PATTERNS);
  return [
    ...paginate(FRONT, title, [
      ...introduction,
      ...(recurring.length > 0 ? ["## Seen most often", ...linesOf(recurring, FRONT)] : []),
      "## By project and topic",
      "A project is recorded as a hash. `wikiskill config project` prints it in a checkout.",
      ...projects.slice(0, FRONT_PROJECTS).map((project) => projectLine(project, project.topics, FRONT)),
      ...(projects.length > FRONT_PROJECTS
        ? [link(`All ${count(projects.length, "project")}`, FRONT, all)]
        : []),
    ]),
    ...(projects.length > FRONT_PROJECTS
      ? paginate(
          all,
          "Projects",
          projects.map((project) => projectLine(project, project.topics, all)),
        )
      : []),
    ...projects.flatMap((project) => projectPages(project, project.topics)),
  ];
}

function projectPages(project: Group, topics: readonly Group[]): Page[] {
  const back = (from: string): string => link("All projects", from, FRONT);
  const contents =
    topics.length > 0
      ? topics
          .toSorted((a, b) => compareText(a.name, b.name))
          .map((topic) => `- ${linkTo(topic, project.path)}`)
      : linesOf(project.patterns, project.path);
  return [
    ...paginate(project.path, project.name, [back(project.path), ...contents]),
    ...topics.flatMap(({ name, path, patterns }) =>
      paginate(path, `${project.name}: ${name}`, [
        `${back(path)} · ${link("All topics", path, project.path)}`,
        ...linesOf(patterns, path),
      ]),
    ),
  ];
}

function projectLine(project: Group, topics: readonly Group[], from: string): string {
  const links = topics.slice(0, FRONT_TOPICS).map((topic) => linkTo(topic, from));
  const more =
    topics.length > FRONT_TOPICS ? [link(`${topics.length - FRONT_TOPICS} more`, from, project.path)] : [];
  return `- **${linkTo(project, from)}** ${[...links, ...more].join(" · ")}`.trimEnd();
}

function linkTo({ name, path, patterns }: Group, from: string): string {
  return `${link(name, from, path)} (${figure(patterns.length)})`;
}

function linesOf(patterns: readonly Pattern[], from: string): string[] {
  const brief = (label: string, text: string | undefined): string | undefined =>
    text && text.length <= LINE_CHARS ? `**${label}:** ${richLine(text)}` : undefined;
  return patterns.map((pattern) => {
    const remarks = [
      pattern.complete && count(pattern.evidence, "session"),
      pattern.transfer === "project-only" && "one project only",
    ].filter(Boolean);
    return [
      `- ${link(inline(pattern.title), from, patternPagePath(pattern.id))}`,
      remarks.length > 0 && `(${remarks.join(", ")})`,
      brief("Cause", pattern.rootCause),
      pattern.general !== pattern.title && brief("Fix", pattern.general),
    ]
      .filter(Boolean)
      .join(" ");
  });
}

function bySize(a: Group, b: Group): number {
  return (
    Number(a.name === OTHER) - Number(b.name === OTHER) ||
    b.patterns.length - a.patterns.length ||
    compareText(a.name, b.name)
  );
}

function projectsAmong(patterns: readonly Pattern[]): Group[] {
  const homeOf = ({ sightings }: Pattern): string => {
    const [only, ...others] = distinct(sightings.map(({ project }) => project));
    // Anyone can push a record, and this becomes a path.
    return only !== undefined && others.length === 0 && /^[0-9a-f]{12}$/.test(only) ? only : "several";
  };
  return [...groupBy(patterns, homeOf)]
    .map(([id, own]) => ({
      name: id === "several" ? "Several projects" : `Project ${id}`,
      path: `knowledge/index/${id}.md`,
      patterns: own,
    }))
    .sort(bySize);
}

/** A pattern's topic is the folder of its note, or else the first word of its id, that enough others share. */
function topicsOf({ path, patterns }: Group): Group[] {
  if (patterns.length <= SHORT_LIST) return [];
  const candidates = new Map(patterns.map((pattern) => [pattern, topicWordsOf(pattern)]));
  const holders = groupBy([...candidates.values()].flat(), (word) => word);
  const isTopic = (word: string): boolean => {
    const { length } = holders.get(word) ?? [];
    return length >= SMALLEST_TOPIC && length <= patterns.length / 2;
  };
  const chosen = groupBy(patterns, (pattern) => candidates.get(pattern)?.find(isTopic) ?? OTHER);
  const crowded = new Set(
    [...chosen].filter(([, own]) => own.length >= SMALLEST_TOPIC).map(([word]) => word),
  );
  return [
    ...groupBy(patterns, (pattern) => candidates.get(pattern)?.find((word) => crowded.has(word)) ?? OTHER),
  ]
    .map(([name, own]) => ({ name, path: path.replace(/\.md$/, `/on-${name}.md`), patterns: own }))
    .sort(bySize);
}

function topicWordsOf({ id, sightings }: Pattern): string[] {
  const folder = ofType(sightings, "lesson")[0]?.source?.split("/").at(-2)?.toLowerCase();
  return distinct([folder, ...id.split(/[._-]/)]).filter(
    (word) => /^[a-z][a-z0-9-]{1,40}$/.test(word) && !isStopWord(word),
  );
}
