import { distinct } from "../../model/collections.ts";
import { type Effect, type Invocation, optionIn, type Place, parseArguments, type Word } from "./effects.ts";
import { gitCommand } from "./files.ts";
import { requestEffects } from "./requests.ts";

const PUBLISHERS: Record<string, RegExp> = {
  npm: /^(un)?publish$/,
  pnpm: /^publish$/,
  yarn: /^(npm )?publish$/,
  bun: /^publish$/,
  cargo: /^publish$/,
  poetry: /^publish$/,
  uv: /^publish$/,
  twine: /^upload/,
  gem: /^push/,
};
const GH_WRITES =
  /^(create|comment|close|reopen|merge|edit|delete|review|upload|ready|transfer|archive|rename|set|run)$/;
const GH_VALUED =
  /^-[RXfFHbtBq]$|^--(repo|method|field|raw-field|header|input|body|title|base|jq|hostname|subject|body-file)$/;
const TEA_WRITES = /^(c|create|e|edit|m|merge|a|approve|lgtm|reject|review|close|reopen|open|rm|delete)$/;
const TEA_VALUED = /^-[rRlostm]$|^--(repo|remote|login|output|style|title|message|description)$/;
const HTTP_VALUED =
  /^-[XHdFTouAebw]$|^--(request|header|data\S*|form|json|upload-file|output|user|url|method|post-\w+)$|^-(method|uri|body|headers|contenttype|infile|outfile)$/i;
const WRITING_METHOD = /^(post|put|patch|delete)$/i;

/** What a program sends to other people. */
export function outwardEffects(
  name: string,
  args: readonly Word[],
  { input }: Invocation,
  place: Place,
): Effect[] {
  const texts = args.map(({ text }) => text);
  if (texts.some((text) => /^--(dry-run|help)$/.test(text))) return [];
  if (name === "git") return pushEffects(args, place);
  if (name === "tea") return teaEffects(args, input, place);
  if (name === "gh") return ghEffects(args, input, place);
  if (/^(curl|wget|invoke-(restmethod|webrequest)|irm|iwr)$/.test(name))
    return httpEffects(name, args, place);

  const operands = parseArguments(
    args,
    /^--(filter|prefix|tag|access|registry|workspace|otp|context)$|^-[CFwt]$/,
  ).operands.map(({ text }) => text);
  if (/^(docker|podman)$/.test(name)) {
    const pushes =
      /^(image )?push /.test(operands.join(" ")) ||
      (/^build/.test(operands[0] ?? "") && texts.includes("--push"));
    if (!pushes) return [];
    const target = texts.includes("--push") ? name : (operands.at(-1) ?? name);
    return [{ kind: "outward", what: `${name} push`, target: [target] }];
  }
  const verb = Object.hasOwn(PUBLISHERS, name) ? PUBLISHERS[name] : undefined;
  return verb?.test(operands[0] ?? "") || verb?.test(operands.slice(0, 2).join(" "))
    ? [{ kind: "outward", what: `${name} publish`, target: [name] }]
    : [];
}

function pushEffects(args: readonly Word[], place: Place): Effect[] {
  const { command, rest } = gitCommand(args, place);
  const { options, operands } = parseArguments(rest, /^(-o|--push-option|--repo)$/);
  if (command !== "push" || optionIn(options, /^-\w*n/)) return [];
  const target = operands.map(({ text }) => text);
  const isForced =
    optionIn(options, /^--(force(-with-lease)?|delete|mirror|prune)$|^-\w*[fd]/) !== undefined ||
    target.slice(1).some((refspec) => /^[+:]./.test(refspec));
  return [{ kind: "outward", what: "git push", target: target.length > 0 ? target : ["origin"], isForced }];
}

function ghEffects(args: readonly Word[], input: Invocation["input"], place: Place): Effect[] {
  const { options, operands } = parseArguments(args, GH_VALUED);
  const [group = "", verb = "", subject] = operands.map(({ text }) => text);
  const repository = (optionIn(options, /^(-R|--repo)$/) ?? place.variables.get("GH_REPO")?.[0])?.text;
  if (group === "api") {
    const body = [...args.map(({ text }) => text), typeof input === "string" ? input : ""].join(" ");
    const method =
      optionIn(options, /^(-X|--method)$/)?.text ??
      (optionIn(options, /^(-[fF]|--(raw-)?field|--input)$/) ? "POST" : "GET");
    const isWriting = verb === "graphql" ? /\bmutation\b/.test(body) : WRITING_METHOD.test(method);
    if (!isWriting) return [];
    const merges = requestEffects("gh api", [`github/${verb}`], body, place).filter(
      ({ kind }) => kind === "merge",
    );
    return [...merges, { kind: "outward", what: "gh api", target: [verb] }];
  }
  if (!GH_WRITES.test(verb) || /^(config|alias|extension|auth)$/.test(group)) return [];
  const target = [group, verb];
  if (subject && verb !== "create") target.push(subject);
  if (repository) target.push(repository);
  const outward: Effect = { kind: "outward", what: `gh ${group} ${verb}`, target };
  if (group !== "pr" || verb !== "merge") return [outward];
  return [{ kind: "merge", cwd: repository ? "" : place.cwd.text, words: target }, outward];
}

/** Gitea's command line has gh's verbs, with short forms. */
function teaEffects(args: readonly Word[], input: Invocation["input"], place: Place): Effect[] {
  const { options, operands } = parseArguments(args, TEA_VALUED);
  const [group = "", verb = "", subject] = operands.map(({ text }) => text);
  if (group === "api")
    return ghEffects(
      args.filter(({ text }, index) => !isLoginOption(text) && !isLoginOption(args[index - 1]?.text)),
      input,
      place,
    );
  if (!TEA_WRITES.test(verb) && group !== "comment") return [];
  if (/^logins?$/.test(group)) return [];

  const repository = optionIn(options, /^(-r|--repo)$/)?.text;
  const target = distinct([group, verb, subject, repository]);
  const outward: Effect = { kind: "outward", what: `tea ${group} ${verb}`, target };
  const isMerge = /^(pulls?|pr)$/.test(group) && /^m(erge)?$/.test(verb);
  return isMerge
    ? [{ kind: "merge", cwd: repository ? "" : place.cwd.text, words: target }, outward]
    : [outward];
}

function isLoginOption(text: string | undefined): boolean {
  return text === "-l" || text === "--login";
}

function httpEffects(name: string, args: readonly Word[], place: Place): Effect[] {
  // `-sSX POST` and `-sd x` end in the option that takes the value.
  const split = args.flatMap((word) =>
    name === "curl" && /^-[sSLfkiv]+[XdFT]/.test(word.text)
      ? [{ text: `-${word.text.replace(/^-[sSLfkiv]+/, "")}` }]
      : [word],
  );
  // The options of curl are case-sensitive, so its pattern drops the `i` flag.
  const valued = name === "curl" ? new RegExp(HTTP_VALUED.source) : HTTP_VALUED;
  const { options, operands } = parseArguments(split, valued);
  const hasBody =
    optionIn(options, name === "curl" ? /^(-[dFT]|--(data\S*|form|json|upload-file))$/ : /^--post-/) &&
    !optionIn(options, /^(-G|--get)$/);
  const method = optionIn(options, /^(-X|--request|--?[mM]ethod)$/)?.text ?? (hasBody ? "POST" : "GET");
  const urls = [optionIn(options, /^--?ur[il]$/i), ...operands].flatMap((word) => word?.text ?? []);
  return WRITING_METHOD.test(method)
    ? requestEffects(name, urls, args.map(({ text }) => text).join(" "), place)
    : [];
}
