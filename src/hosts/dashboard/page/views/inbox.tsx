import type { ComponentChildren, JSX } from "preact";
import type { Curation, Reviews } from "../../../../app/dashboard/inbox.ts";
import type { Message } from "../../../../model/message.ts";
import type { Held } from "../../../../rules/skills/intents.ts";
import { Actions } from "../parts/actions.tsx";
import { MarkdownLine } from "../parts/markdown.tsx";
import { Badge, Card, Empty, Loaded, Pager } from "../parts/parts.tsx";
import { t } from "../parts/preferences.ts";
import { href, type Query, useAnswer } from "../parts/server.ts";
import { Original, Prose, Said } from "../parts/text.tsx";
import { CONCERN_BADGES, ConcernBody, nameOf } from "./concern.tsx";
import { PullLink } from "./skill.tsx";

interface Props {
  troubles: Message[];
  withheld: Held[];
  query: Query;
}

/** All that `review --list` and `curate status` hold, and what is wrong with this machine. */
export function Inbox({ troubles, withheld, query }: Props): JSX.Element {
  const reviews = useAnswer<Reviews>("reviews");
  const curation = useAnswer<Curation>("curation", query);
  const notices = [...troubles, ...(reviews.data?.notices ?? [])];
  const total =
    reviews.data &&
    curation.data &&
    notices.length + withheld.length + reviews.data.items.length + curation.data.total;
  return (
    <Card title={t("waiting")} aside={total ? t("inAll", total) : undefined}>
      {total === 0 && <Empty text={t("nothingWaits")} />}
      <ul class="rows">
        {notices.map((notice) => (
          <Item key={notice.text} badge="trouble">
            <Said message={notice} />
          </Item>
        ))}
        {reviews.data?.items.map((item) => (
          <Review key={`${item.name} ${item.pull}`} item={item} />
        ))}
        {withheld.map(({ skill, reason }) => (
          <Item key={skill} badge="withheld">
            <a class="title" href={href("skill", { name: skill })}>
              {skill}
            </a>
            <Original text={reason} />
          </Item>
        ))}
        {curation.data?.items.map((item) => (
          <Item key={nameOf(item)} badge={CONCERN_BADGES[item.kind]}>
            <a class="title" href={href("pattern", { id: item.patternId })}>
              <MarkdownLine text={item.title} />
            </a>
            <ConcernBody concern={item} />
          </Item>
        ))}
      </ul>
      <Loaded answer={reviews}>
        {() => (
          <Loaded answer={curation}>
            {(list) => (
              <>
                <Pager of={list} />
                {list.twinsAmong && <Empty text={t("twinsAmong", list.twinsAmong)} />}
              </>
            )}
          </Loaded>
        )}
      </Loaded>
    </Card>
  );
}

function Item({ badge, children }: { badge: string; children: ComponentChildren }): JSX.Element {
  return (
    <li class="item">
      <span class="step">
        <Badge of={badge} />
      </span>
      <div class="grow">{children}</div>
    </li>
  );
}

function Review({ item }: { item: Reviews["items"][number] }): JSX.Element {
  const { name, subject, title } = item;
  return (
    <Item badge={subject === "skill" ? "proposal" : subject}>
      {subject === "skill" || subject === "removal" ? (
        <a class="title" href={href("skill", { name })}>
          {name}
        </a>
      ) : (
        <span class="title">{item.pull === undefined ? t(`review-${subject}`, name) : title}</span>
      )}
      <p class="quiet">
        <PullLink proposal={item} />
      </p>
    </Item>
  );
}

/** Records that a sync leaves where they are. */
export function LocalRecords({ count, canShare }: { count: number; canShare: boolean }): JSX.Element {
  return (
    <Card title={t("isLocal")}>
      <p class="quiet">
        <Prose text={t("localRecords", count)} />{" "}
        <a href={href("patterns", { show: "local" })}>{t("seeThem")}</a>
      </p>
      {canShare && <Actions name="share" of={[{ label: "doShareAll", route: "share", request: {} }]} />}
    </Card>
  );
}
