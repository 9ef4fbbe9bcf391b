// The languages and tools that a project uses, and those that a lesson is about.

import { isOrdinary } from "../search/failures/vocabulary.ts";
import { isStopWord } from "../search/terms.ts";
import type { Pattern } from "../wiki/fold.ts";

interface Stack {
  name: string;
  isLanguage: boolean;
  /** The name of a file that shows it. */
  files: RegExp;
  /** Words that no lesson about anything else would use. */
  words: RegExp;
}

const language = (name: string, files: RegExp, words: RegExp): Stack => ({
  name,
  isLanguage: true,
  files,
  words,
});
const tool = (name: string, files: RegExp, words: RegExp): Stack => ({
  name,
  isLanguage: false,
  files,
  words,
});

const STACKS: readonly Stack[] = [
  language(
    "node",
    /^package\.json$|\.[cm]?[jt]sx?$/,
    /\b(npm|pnpm|yarn|npx|node\.?js|node_modules|javascript|typescript|tsc|eslint|vitest|jest|webpack|package(-lock)?\.json|tsconfig|commonjs|es module)\b|\w\.[cm]?[jt]sx?\b/,
  ),
  language(
    "python",
    /^(pyproject\.toml|requirements.*\.txt|Pipfile|setup\.cfg)$|\.py$/,
    /\b(python3?|pip3?|pytest|venv|virtualenv|django|mypy|ruff|pyproject|numpy|pandas|traceback \(most)\b|\w\.py\b/,
  ),
  language(
    "rust",
    /^Cargo\.toml$|\.rs$/,
    /\b(rustc?|rustup|cargo|clippy|crates?|borrow checker|tokio|serde|cannot borrow)\b|\w\.rs\b|error\[e\d{4}\]/,
  ),
  language(
    "go",
    /^go\.mod$|\.go$/,
    /\b(golang|goroutines?|gofmt|go\.(mod|sum)|go (build|test|mod|vet|get))\b|\w\.go\b/,
  ),
  language(
    "jvm",
    /^(pom\.xml|build\.(gradle(\.kts)?|sbt))$|\.(java|kt|scala)$/,
    /\b(java|javac|jvm|maven|mvn|gradle|kotlin|scala|junit|classpath)\b/,
  ),
  language(
    "ruby",
    /^Gemfile$|\.rb$/,
    /\b(ruby|rubygems|gemfile|rspec|rubocop|activerecord|bundle (install|exec))\b|\w\.rb\b/,
  ),
  language("dotnet", /\.(csproj|sln|fsproj|cs)$/, /\b(dotnet|nuget|msbuild|csproj)\b|\bc#/),
  language("php", /^composer\.json$|\.php$/, /\b(php|phpunit|laravel|symfony|composer\.json)\b/),
  language("swift", /\.(swift|xcodeproj)$/, /\b(swiftui|xcode|xcodebuild|cocoapods)\b|\w\.swift\b/),
  language("elixir", /^mix\.exs$/, /\b(elixir|erlang|ecto)\b/),
  language(
    "c",
    /^(CMakeLists\.txt|meson\.build)$|\.(c|cc|cpp|h|hpp)$/,
    /\b(cmake|gcc|clang)\b|\bc\+\+|\w\.(cpp|hpp)\b/,
  ),
  language("powershell", /\.psm?1$/, /\b(powershell|pwsh|pester)\b|\w\.ps1\b/),
  tool("docker", /^Dockerfile|compose\.ya?ml$/, /\b(docker|dockerfile)\b/),
  tool("terraform", /\.tf$/, /\bterraform\b/),
  tool(
    "kubernetes",
    /^(Chart|kustomization)\.yaml$|^(k8s|helm|charts)$/,
    /\b(kubernetes|kubectl|k8s|helm)\b/,
  ),
];
const ANY_WORD = new RegExp(STACKS.map(({ words }) => words.source).join("|"));

export const MANIFEST_FILE =
  /^(package\.json|pyproject\.toml|requirements.*\.txt|Pipfile|Cargo\.toml|go\.mod|Gemfile|composer\.json|pom\.xml|build\.gradle(\.kts)?|mix\.exs)$/;

/** What a checkout is, and uses. */
export interface Traits {
  stacks: string[];
  /** The names in its manifests, among them its dependencies. */
  packages: ReadonlySet<string>;
}

export function traitsOf(fileNames: readonly string[], manifests: readonly string[]): Traits {
  const stacks = STACKS.filter(({ files }) => fileNames.some((name) => files.test(name))).map(
    ({ name }) => name,
  );
  const names = manifests.flatMap((text) => text.toLowerCase().match(/[a-z][\w-]{2,}/g) ?? []);
  return { stacks, packages: new Set(names.filter((name) => !isOrdinary(name) && !isStopWord(name))) };
}

export function stacksOfLesson({ id, title, rootCause, general, when, errors, keywords }: Pattern): string[] {
  const text = [id, title, rootCause, general, when, errors[0]?.slice(0, 500), ...keywords]
    .join("\n")
    .toLowerCase();
  return ANY_WORD.test(text) ? STACKS.filter(({ words }) => words.test(text)).map(({ name }) => name) : [];
}

/** `foreign` is about another language, or about a tool that the project shows no sign of. */
export function fitToProject(
  ofLesson: readonly string[],
  { stacks }: Traits,
): "used" | "foreign" | "neutral" {
  if (ofLesson.length === 0 || stacks.length === 0) return "neutral";
  const languages = ofLesson.filter((name) =>
    STACKS.some((stack) => stack.name === name && stack.isLanguage),
  );
  return (languages.length > 0 ? languages : ofLesson).some((name) => stacks.includes(name))
    ? "used"
    : "foreign";
}
