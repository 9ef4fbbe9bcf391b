const MISSING = [
  /(?<![\w.+-])([\w.+-]+): (?:command )?not found$/m,
  /command not found: ([\w.+-]+)/,
  /'([\w.+-]+)' is not recognized as/,
  /(?:No module named|Cannot find (?:module|package)|could not find gem) ['"]?([\w@][\w@/-]*)/i,
];

/** The program or package that an error says is not there. */
export function missingIn(error: string): string | undefined {
  return MISSING.map((phrase) => phrase.exec(error)?.[1]).find(Boolean);
}
