import { basename } from "node:path";
import { hasOldPlugin, OLD_PLUGIN } from "../../store/old-wiki.ts";

export async function oldPluginNotice(profileDir: string): Promise<string | undefined> {
  if (!(await hasOldPlugin(profileDir))) return undefined;
  return `${OLD_PLUGIN} is still installed, and WikiSkill replaces it. Remove it with: dsh plugin --profile ${basename(profileDir)} remove ${OLD_PLUGIN}`;
}
