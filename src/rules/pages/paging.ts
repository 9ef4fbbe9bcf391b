import { LIMITS } from "../../model/limits.ts";
import { link, paragraphs } from "../wiki/markdown.ts";

export type Page = [path: string, text: string];

/** Lays blocks out as `name.md`, then `name+2.md` and so on, so that GitHub renders every page. */
export function paginate(path: string, title: string, blocks: readonly string[]): Page[] {
  const pages: string[][] = [];
  let room = 0;
  for (const block of blocks) {
    const size = Buffer.byteLength(block) + 2;
    if (size > room) {
      pages.push([]);
      room = LIMITS.pageBytes - Buffer.byteLength(title);
    }
    pages.at(-1)?.push(block);
    room -= size;
  }

  const pathOf = (index: number): string => (index === 0 ? path : path.replace(/\.md$/, `+${index + 1}.md`));
  return pages.map((page, index) => {
    const navigation = [
      `Page ${index + 1} of ${pages.length}`,
      index > 0 && link("previous", path, pathOf(index - 1)),
      index < pages.length - 1 && link("next", path, pathOf(index + 1)),
    ];
    const pager = pages.length > 1 && navigation.filter(Boolean).join(" · ");
    return [pathOf(index), paragraphs(`# ${title}`, pager, joinBlocks(page))];
  });
}

/** Neighbouring list items stay one list. */
function joinBlocks(blocks: readonly string[]): string {
  const isItem = (block = ""): boolean => block.startsWith("- ");
  return blocks
    .map(
      (block, index) =>
        (index === 0 ? "" : isItem(block) && isItem(blocks[index - 1]) ? "\n" : "\n\n") + block,
    )
    .join("");
}
