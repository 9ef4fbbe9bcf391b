import { figure } from "./text.ts";

const WIDTH = 20;

export function progressBar(done: number, total: number): string {
  const filled = Math.min(WIDTH, Math.floor((done / total) * WIDTH));
  return `[${"#".repeat(filled).padEnd(WIDTH, "-")}] ${figure(done)} of ${figure(total)}`;
}
