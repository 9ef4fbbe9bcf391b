import { type JSX, render } from "preact";
import { News } from "./parts/news.tsx";
import { arrive, watchPlace } from "./parts/place.ts";
import { choose, followPreferences, type Phrase, t } from "./parts/preferences.ts";
import { currentRoute, href, putTokenAway, type Query } from "./parts/server.ts";
import { ActivityView } from "./views/activity.tsx";
import { AgentView } from "./views/agent.tsx";
import { HealthView } from "./views/health.tsx";
import { OverviewView } from "./views/overview.tsx";
import { PatternView } from "./views/pattern.tsx";
import { PatternsView } from "./views/patterns.tsx";
import { SettingsForm } from "./views/settings.tsx";
import { SkillView } from "./views/skill.tsx";
import { SkillsView } from "./views/skills.tsx";

/** Each view, with the tab that it lives under. */
const VIEWS = new Map<string, [tab: Phrase, View: (props: { query: Query }) => JSX.Element]>([
  ["overview", ["overview", OverviewView]],
  ["patterns", ["patterns", PatternsView]],
  ["pattern", ["patterns", PatternView]],
  ["skills", ["skills", SkillsView]],
  ["skill", ["skills", SkillView]],
  ["agent", ["agent", AgentView]],
  ["health", ["health", HealthView]],
  ["activity", ["activity", ActivityView]],
  ["settings", ["settings", SettingsForm]],
]);

let shown = "";

function focusContent(): void {
  document.querySelector("main")?.focus({ preventScroll: true });
}

function draw(): void {
  const { view, query } = currentRoute();
  const [tab, View] = VIEWS.get(view) ?? ["overview", OverviewView];
  const { lang, dataset } = document.documentElement;
  const otherTheme = dataset.theme === "dark" ? ("light" as const) : ("dark" as const);
  const subject = `${view} ${query.id ?? query.name}`;
  render(
    <>
      <button type="button" class="skip" onClick={focusContent}>
        {t("skip")}
      </button>
      <header class="side">
        <a class="brand" href={href("overview")}>
          <img src="icon.svg" alt="" />
          WikiSkill
        </a>
        <nav>
          {[...new Set([...VIEWS.values()].map(([name]) => name))].map((name) => (
            <a key={name} href={href(name)} aria-current={name === tab ? "page" : undefined}>
              {t(name)}
            </a>
          ))}
        </nav>
        <div class="switches">
          <button type="button" onClick={() => choose("lang", lang === "en" ? "zh" : "en")}>
            {t("otherLanguage")}
          </button>
          <button type="button" onClick={() => choose("theme", otherTheme)}>
            {t(otherTheme)}
          </button>
        </div>
      </header>
      <main tabIndex={-1}>
        <News key={`news ${subject}`} />
        <View key={subject} query={query} />
      </main>
    </>,
    document.body,
  );
  // Someone who uses the keyboard goes on from the top of the new view.
  if (arrive() && shown && shown !== subject) {
    focusContent();
    scrollTo(0, 0);
  }
  shown = subject;
}

putTokenAway();
watchPlace();
addEventListener("hashchange", draw);
followPreferences(draw);
