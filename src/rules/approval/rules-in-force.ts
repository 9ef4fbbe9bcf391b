import { isDeepStrictEqual } from "node:util";
import { fieldsOf } from "../../model/collections.ts";
import { messageOf, validate } from "../../model/errors.ts";
import { withKeysOf } from "../../model/fields.ts";
import { PATHS } from "../../model/layout.ts";
import { type Policy, policy, type RuleFiles, type Rules, type Trust } from "../../model/policy.ts";
import { compareText, formatJson, parseJson } from "../../model/text.ts";

function parsePolicy(text: string): Policy {
  return validate(policy, withKeysOf(policy, parseJson(text, PATHS.policy)), PATHS.policy);
}

export function policyProblem(text: string): string | undefined {
  try {
    parsePolicy(text);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

export function parsePurged(text: string): string[] {
  return text.toLowerCase().match(/(?<=^[ \t]*)\d{8}-[0-9a-f]{20}\b/gm) ?? [];
}

function rulesIn(files: RuleFiles): Rules {
  return {
    policy: parsePolicy(files.policy),
    rubric: files.rubric,
    purged: new Set(parsePurged(files.purged)),
    cases: files.cases,
  };
}

/**
 * The founding rules with each approved change applied, up to `time`. Only what a change
 * itself altered is applied, so merging a harmless edit does not also approve a direct push beneath it.
 */
export function rulesAt({ founding, changes }: Trust, time?: string): Rules {
  let rules = rulesIn(founding);
  for (const { at, before, after } of changes.toSorted((a, b) => compareText(a.at, b.at))) {
    if (time !== undefined && at > time) break;
    const from = policyProblem(before.policy) ? rules.policy : parsePolicy(before.policy);
    const to = policyProblem(after.policy) ? from : parsePolicy(after.policy);
    rules = {
      policy: policy.parse(applyChange(rules.policy, from, to)),
      rubric: before.rubric === after.rubric ? rules.rubric : after.rubric,
      purged: new Set(changeList([...rules.purged], parsePurged(before.purged), parsePurged(after.purged))),
      cases: changeCases(rules.cases, before.cases, after.cases),
    };
  }
  return rules;
}

/** Puts `files` in force as they stand, for a machine that approves changes by itself. */
export function withApproval(trust: Trust, files: RuleFiles, by: string, at: string): Trust {
  const { policy: inForce, rubric, purged, cases } = rulesAt(trust);
  const before = { policy: formatJson(inForce), rubric, purged: [...purged].join("\n"), cases };
  return { ...trust, changes: [...trust.changes, { at, by, commits: [], before, after: files }] };
}

/** What `files` say that is not in force. */
export function unapprovedChanges(inForce: Rules, files: RuleFiles): string[] {
  const problem = policyProblem(files.policy);
  if (problem) return [problem];
  const stated = rulesIn(files);
  const comparable = (value: unknown): unknown => (Array.isArray(value) ? new Set(value) : value);
  return [
    ...policy
      .keyof()
      .options.filter(
        (key) => !isDeepStrictEqual(comparable(inForce.policy[key]), comparable(stated.policy[key])),
      )
      .map((key) => `${key} in ${PATHS.policy}`),
    ...(inForce.rubric === stated.rubric ? [] : [PATHS.rubric]),
    ...(isDeepStrictEqual(inForce.purged, stated.purged) ? [] : [PATHS.purged]),
    ...changedCases(inForce.cases, stated.cases).map((name) => `${PATHS.cases}/${name}`),
  ];
}

function changedCases(before: Rules["cases"], after: Rules["cases"]): string[] {
  return Object.keys({ ...before, ...after }).filter((name) => before[name] !== after[name]);
}

/** A diff shows only part of a case, so it approves the case only if the rest was approved already. */
function changeCases(inForce: Rules["cases"], before: Rules["cases"], after: Rules["cases"]): Rules["cases"] {
  const approved = changedCases(before, after).filter(
    (name) => !before[name] || !after[name] || before[name] === inForce[name],
  );
  const merged = { ...inForce, ...Object.fromEntries(approved.map((name) => [name, after[name]])) };
  return Object.fromEntries(Object.entries(merged).flatMap(([name, tree]) => (tree ? [[name, tree]] : [])));
}

function applyChange(value: unknown, before: unknown, after: unknown): unknown {
  if (isDeepStrictEqual(before, after)) return value;
  if (Array.isArray(value) && Array.isArray(before) && Array.isArray(after)) {
    // An empty list of reviewers admits everyone, so it must never come about by accident.
    const changed = changeList(value, before, after);
    return changed.length === 0 && after.length > 0 ? value : changed;
  }
  if (typeof after !== "object") return after;
  const current = fieldsOf(value);
  const from = fieldsOf(before);
  const to = fieldsOf(after);
  const keys = Object.keys({ ...current, ...from, ...to });
  return Object.fromEntries(keys.map((key) => [key, applyChange(current[key], from[key], to[key])]));
}

function changeList<Item>(list: readonly Item[], before: readonly Item[], after: readonly Item[]): Item[] {
  const kept = list.filter((item) => after.includes(item) || !before.includes(item));
  return [...new Set([...kept, ...after.filter((item) => !before.includes(item))])];
}
