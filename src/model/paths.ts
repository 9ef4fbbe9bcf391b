/** A path or glob from a project's root, with forward slashes. Undefined if it points outside the project. */
export function fileOrGlob(written: string): string | undefined {
  const path = written
    .trim()
    .replaceAll("\\", "/")
    .replace(/^(\.\/)+/, "");
  const isOutside = /^([/~]|[A-Za-z]:)|(^|\/)\.\.(\/|$)/.test(path);
  return path === "" || isOutside ? undefined : path;
}
