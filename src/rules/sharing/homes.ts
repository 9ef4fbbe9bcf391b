// A home folder matches only where a path begins, so that a URL's /home/page stays.
const PATH_START = String.raw`(?:(?<=file://)|(?<![\w./~-]))`;
const ANY_HOME = new RegExp(
  String.raw`${PATH_START}(?:/(?:home|Users)/|/?[A-Za-z]:(?:\\{1,2}|/)Users(?:\\{1,2}|/))(\p{L}[\p{L}\p{N}_.-]{0,60})(?=[\\/])`,
  "gu",
);
/** The accounts of images, CI services and systems. Their folders are the same for everyone, and name nobody. */
const NOBODY =
  /^(node|app\w*|\w*user|runner\w*|ubuntu|debian|vscode|codespace|gitpod|jenkins|travis|circleci|vsts|gradle|jovyan|linuxbrew|git|deploy|build\w*|docker|nonroot|vagrant|postgres|www\S*|site|shared|public|default|admin|ci|rstudio|airflow|nextjs|agent|worker)$/i;
/** A line of a Dockerfile, or an HTTP request, names no folder of this machine. */
const ELSEWHERE = /(^\s*(COPY|ADD|WORKDIR|VOLUME|ENV|RUN)\s.*|\b(GET|POST|PUT|PATCH|DELETE) )$/;

export function ownHomePattern(home: string): RegExp {
  const spellings = [home, home.replaceAll("\\", "/"), home.replaceAll("\\", "\\\\")];
  const escaped = spellings.map((path) => path.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  // A home of `/` or `C:\` would match every path.
  return home.length > 3 ? new RegExp(`${PATH_START}(?:${escaped.join("|")})(?![\\w-])`, "g") : /(?!)/g;
}

/** Writes this user's home folder, and any other person's, as `~`. */
export function shortenHomes(text: string, ownHome: RegExp): string {
  return text.replace(ownHome, "~").replace(ANY_HOME, (path, account: string, at: number, whole: string) => {
    const before = whole.slice(Math.max(0, at - 200), at).replace(/^.*\n/s, "");
    return NOBODY.test(account) || ELSEWHERE.test(before) ? path : "~";
  });
}
