// Secrets that are known by their place in a command. Each pattern ends where the value begins.
// All start at the start of a word and have bounded gaps, so that their cost is linear.

import { isExample, isJumble, isStandIn, isWords, type SecretSpan } from "./secret-values.ts";
import { valueAt } from "./value-extent.ts";

/** More of one shell command, over continued lines. */
const REST = String.raw`(?:[^\n|;&]|\\\n){0,400}?`;
const WORD = String.raw`[^\s|;&-][^\s|;&]{0,200}`;
const USER = String.raw`["']?[^\s:"'%/,]{0,200}`;

/** Programs, and the option that takes a password. */
const OPTIONS: readonly [programs: string, option: string][] = [
  [String.raw`mysql(?:dump|admin|import|check|sh)?|mariadb(?:-\w{1,9})?|7z[ar]?|(?:un)?rar`, "-p"],
  [
    "(?:docker|podman|buildah|skopeo|oras|registry|az|oc|cf) login|twine|mongo(?:sh|dump|restore|import|export)?|cqlsh",
    "-p ?",
  ],
  ["sqlcmd|bcp|[io]sql|ipmitool|mosquitto_[ps]ub|(?:un)?zip", "-P ?"],
  ["redis-cli|valkey-cli", "(?:-a|--pass|AUTH) "],
  [String.raw`ldap(?:search|add|modify|delete|whoami|passwd)|security add-\w{1,9}-password`, "-w ?"],
  [String.raw`security (?:import|\w{1,9}-keychain)`, "-[pP] "],
  ["ssh-keygen", "-[NP] "],
  ["openssl", `(?:-k |-pass(?:in|out|word)? ["']?pass:)`],
  ["signtool|xfreerdp", "/p[ :]"],
  ["secrets? (?:set|put|create)|secretsmanager", "(?:-b|--body|--value|--secret-string)[ =]"],
  ["create secret", `--from-literal[ =]["']?(?!user|host|port)[\\w.-]{1,80}=`],
  ["smbclient|rpcclient", `-U ?${USER}%`],
  ["lftp", `-u ?${USER},`],
];

/** What reads a secret from its standard input. */
const READER = String.raw`(?:--(?:password-stdin|with-token|passphrase-fd)|\bsudo(?: -\w+){0,3} -[a-z]{0,3}S|\b(?:(?:ch|smb)?passwd|kinit|cryptsetup|secrets? (?:set|put|create)))\b`;
const PIPED = String.raw`\b(?:echo|printf)(?: -[neE]{1,2})?(?: ["']?%s(?:\\n)?["']?)? (?=[^\n]{1,300}?\|(?![|])(?<!/etc/)${REST}(?<!/)${READER})`;

const SURE_PLACES = [
  ...OPTIONS.map(
    ([programs, option]) => String.raw`(?<![\w.-])(?:${programs})(?:\.exe)?(?=\s)${REST}\s(?:${option})`,
  ),
  String.raw`\bsshpass -p ?`,
  String.raw`\bhtpasswd -\w{0,5}b\w{0,5}(?: ${WORD}){1,2} (?=\S{1,200}[ \t]*(?:$|[\n|;&>]))`,
  String.raw`\brabbitmqctl (?:add_user|change_password) ${WORD} `,
  String.raw`\b(?:sqlplus|impdp|expdp)(?: -\w+){0,3} \w{1,60}/`,
  String.raw`\bConvertTo-SecureString (?:-String )?(?=["'])`,
  PIPED,
  `${READER}${REST}<<< ?`,
].map((source) => new RegExp(source, "g"));

const AFTER_A_USER = new RegExp(
  String.raw`\b(?:curl${REST}\s(?:-[a-zA-Z]{0,5}[uU]|--(?:proxy-)?user)|https?\s(?:${REST}\s)?(?:-a|--auth))[ =]?${USER}:`,
  "g",
);

/** Here a port or a folder may stand too, so the value has to look like a password. */
const LIKELY_PLACES = [
  String.raw`\s(?:-[uU]|--user(?:name)?)[ =]?${WORD}\s(?:${REST}\s)?-[pP] ?`,
  String.raw`\s-[pP] ?(?=\S{8,200} (?:-[uU]|--user(?:name)?)\b)`,
  String.raw`\b(?:vault login|net user ${WORD}) `,
].map((source) => new RegExp(source, "g"));

export function findCommandSecrets(text: string): SecretSpan[] {
  const find = (place: RegExp, kind: string, isSecret: (value: string) => boolean): SecretSpan[] =>
    [...text.matchAll(place)].flatMap(({ 0: before, index }) => {
      const value = valueAt(text, index + before.length);
      return value && isSecret(value.text) ? [{ kind, start: value.start, end: value.end }] : [];
    });
  return [
    ...find(AFTER_A_USER, "url-password", isValue),
    ...SURE_PLACES.flatMap((place) => find(place, "assignment", isValue)),
    ...LIKELY_PLACES.flatMap((place) => find(place, "assignment", isPasswordLike)),
  ];
}

function isValue(value: string): boolean {
  if (isJumble(value)) return true;
  const isOptionOrVariable = /^(-|["']?[$<[])/.test(value);
  return !isOptionOrVariable && !isStandIn(value) && !(isExample(value) && !/\d/.test(value));
}

function isPasswordLike(value: string): boolean {
  const isPlace = /^[\d.:/]+(tcp|udp)?$|^[\w.~-]*\/[\w./-]*$/.test(value);
  return !isPlace && isValue(value) && value.length >= 8 && /\d/.test(value) && !isWords(value);
}
