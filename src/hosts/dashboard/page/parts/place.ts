// Back and reload return to the same place. A view's content arrives late, so the browser cannot do that itself.

import { useState } from "preact/hooks";

const MOST_KEPT_CHARS = 500_000;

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
  new MutationObserver(regainFocus).observe(document.body, { childList: true, subtree: true });
}

let visit: unknown;

/** Call it after each drawing. It returns to a place that was left, and says whether this one is new. */
export function arrive(): boolean {
  if (history.state && history.state === visit) return false;
  const isNew = !history.state;
  if (isNew) history.replaceState(String(Math.random()), "");
  visit = history.state;
  holders = [];
  wanted = isNew ? undefined : keptPlace();
  goBack();
  return isNew;
}

/** The element that has the keyboard's focus, and those around it. */
let holders: HTMLElement[] = [];

/** Gives an element the focus. If it then leaves the page, the focus goes to the nearest card around it. */
export function holdFocus(element: Element | null | undefined): void {
  const around = [element, element?.closest("section"), document.querySelector("main")];
  holders = around.filter((each) => each instanceof HTMLElement);
  holders[0]?.focus({ preventScroll: true });
}

function regainFocus(): void {
  if (document.activeElement === document.body)
    holders.find(({ isConnected }) => isConnected)?.focus({ preventScroll: true });
}

/** A value that lasts as long as the tab. It stays out of the address, since an error may hold a secret. */
export function useKept<Value>(
  name: string,
  initial: Value,
): [value: Value, setValue: (value: Value) => void] {
  const key = `wikiskill.kept.${name}`;
  const [value, setValue] = useState<Value>(
    () => JSON.parse(sessionStorage.getItem(key) ?? "null") ?? initial,
  );
  const keepValue = (next: Value): void => {
    setValue(next);
    const json = JSON.stringify(next ?? null);
    // A pasted log can be larger than the browser's storage.
    if (json.length < MOST_KEPT_CHARS) sessionStorage.setItem(key, json);
    else sessionStorage.removeItem(key);
  };
  return [value, keepValue];
}
