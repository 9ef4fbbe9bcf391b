// DSH's browser half: a frame around the dashboard, wherever this DSH has a place for one.

interface Slots {
  inject(slot: string, mount: () => unknown): void;
  register(options: object, component: () => unknown): unknown;
}

/** DSH supplies React. */
declare function require(name: "react"): { createElement(tag: string, props: object): unknown };

const { createElement } = require("react");

export const inject = ["slots"];

export function apply({ slots }: { slots: Slots }): void {
  const style = { width: "100%", height: "100%", minHeight: "70vh", flex: 1, border: 0 };
  const frame = (): unknown => createElement("iframe", { src: "/wikiskill/", title: "WikiSkill", style });
  const icon = (): unknown =>
    createElement("img", { src: "/wikiskill/icon.svg", alt: "", width: 18, height: 18 });
  // A slot that this release lacks is simply never mounted.
  for (const [name, component] of [
    ["settings.section", frame],
    ["conversation.view", frame],
    ["sidebar.panellist", icon],
    ["main", frame],
  ] as const)
    slots.inject(name, () =>
      slots.register({ name, id: "wikiskill", key: "wikiskill", order: 60, label: "WikiSkill" }, component),
    );
}
