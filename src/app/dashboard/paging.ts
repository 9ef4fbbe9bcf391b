import * as z from "zod";

export const PAGE_SIZE = 20;

export const pageNumber = z.coerce.number().int().min(1).max(1_000_000).default(1);

export interface Paged<Item> {
  items: Item[];
  page: number;
  pages: number;
  total: number;
}

/** Only the page's own items are ever `opened`. */
export function paged<Listed, Item>(
  all: readonly Listed[],
  wanted: number,
  open: (listed: Listed) => Item | undefined,
): Paged<Item> {
  const pages = Math.max(1, Math.ceil(all.length / PAGE_SIZE));
  const page = Math.min(wanted, pages);
  const items = all.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE).flatMap((listed) => open(listed) ?? []);
  return { items, page, pages, total: all.length };
}
