import { WORDS } from "./words.ts";

export type Phrase = keyof typeof WORDS;

const root = document.documentElement;
/** Inside DSH, its language and theme are the defaults. */
const host = window.parent === window ? undefined : window.parent.document.documentElement;
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const chosen = (key: string): string | null => localStorage.getItem(`wikiskill.${key}`);

export function choose(key: "lang" | "theme", value: string): void {
  localStorage.setItem(`wikiskill.${key}`, value);
  dispatchEvent(new Event("storage"));
}

/** Applies the language and the theme, now and whenever either changes. */
export function followPreferences(onChange: () => void): void {
  const apply = (): void => {
    root.lang = /^zh/i.test(chosen("lang") ?? (host?.lang || navigator.language)) ? "zh-CN" : "en";
    root.dataset.theme =
      chosen("theme") ?? (host?.style.colorScheme || (systemIsDark.matches ? "dark" : "light"));
    onChange();
  };
  addEventListener("storage", apply);
  systemIsDark.addEventListener("change", apply);
  if (host) new MutationObserver(apply).observe(host, { attributes: true });
  apply();
}

export function isPhrase(word: string): word is Phrase {
  return Object.hasOwn(WORDS, word);
}

export function isEnglish(): boolean {
  return root.lang === "en";
}

export function t(phrase: Phrase, ...values: (string | number)[]): string {
  const [english, chinese] = WORDS[phrase];
  return fill(isEnglish() ? english : chinese, values);
}

export function fill(template: string, values: readonly (string | number)[]): string {
  return template.replace(/\{(\d)(?:( [^|}]+)\|([^}]+))?\}/g, (_, index, one, many) => {
    const noun = values[index] === 1 ? one : many && ` ${many}`;
    return `${values[index]?.toLocaleString(root.lang) ?? ""}${noun ?? ""}`;
  });
}

export function relativeTime(at: string): string {
  // A date that came without a time is kept as midnight in UTC, and is that day everywhere.
  if (/^[\d-]{10}(T00:00:00\.000Z)?$/.test(at))
    return new Date(at).toLocaleDateString(root.lang, { dateStyle: "medium", timeZone: "UTC" });
  const minutes = (Date.parse(at) - Date.now()) / 60_000;
  const format = new Intl.RelativeTimeFormat(root.lang, { numeric: "auto" });
  if (Math.abs(minutes) < 1) return format.format(0, "second");
  if (Math.abs(minutes) < 60) return format.format(Math.round(minutes), "minute");
  if (Math.abs(minutes) < 1440) return format.format(Math.round(minutes / 60), "hour");
  return Math.abs(minutes) < 30 * 1440
    ? format.format(Math.round(minutes / 1440), "day")
    : new Date(at).toLocaleDateString(root.lang, { dateStyle: "medium" });
}
