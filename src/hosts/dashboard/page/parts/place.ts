// Back and reload return to the same place. A view's content arrives late, so the browser cannot do that itself.

import { useState } from "preact/hooks";

interface Place {
  top: number;
  /** The link that was followed from here. */
  link?: string;
}

/** The place being returned to, until the reader does something. */
let wanted: Place | undefined;

function keptPlace(): Place {
  return JSON.parse(sessionStorage.getItem(`wikiskill.place.${history.state}`) ?? '{"top":0}');
}

function keep(changes: Partial<Place>): void {
  if (history.state && !wanted)
    sessionStorage.setItem(
      `wikiskill.place.${history.state}`,
      JSON.stringify({ ...keptPlace(), ...changes }),
    );
}

function goBack(): void {
  if (!wanted) return;
  scrollTo(0, wanted.top);
  const links = [...document.querySelectorAll<HTMLElement>("main a")];
  links.find((link) => link.getAttribute("href") === wanted?.link)?.focus({ preventScroll: true });
}

export function watchPlace(): void {
  history.scrollRestoration = "manual";
  for (const gesture of ["wheel", "keydown", "pointerdown"])
    addEventListener(gesture, () => {
      wanted = undefined;
    });
  addEventListener("scroll", () => keep({ top: scrollY }));
  addEventListener("click", ({ target }) => {
    const link = target instanceof Element ? target.closest("a")?.getAttribute("href") : undefined;
    if (link) keep({ top: scrollY, link });
  });
  new ResizeObserver(goBack).observe(document.body);
}

let visit: unknown;

/** Call it after each drawing. It returns to a place that was left, and says whether this one is new. */
export function arrive(): boolean {
  if (history.state && history.state === visit) return false;
  const isNew = !history.state;
  if (isNew) history.replaceState(String(Math.random()), "");
  visit = history.state;
  wanted = isNew ? undefined : keptPlace();
  goBack();
  return isNew;
}

/** Text that lasts as long as the tab. It stays out of the address, since an error may hold a secret. */
export function useKeptText(name: string): [text: string, setText: (text: string) => void] {
  const key = `wikiskill.text.${name}`;
  const [text, setText] = useState(sessionStorage.getItem(key) ?? "");
  return [
    text,
    (next) => {
      sessionStorage.setItem(key, next);
      setText(next);
    },
  ];
}
