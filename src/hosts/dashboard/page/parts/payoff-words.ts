/** The phrases about what lessons did, in the form of words.ts. */
export const PAYOFF_WORDS = {
  period: ["Period", "时间范围"],
  lastDays: ["The last {0} days", "最近 {0} 天"],
  thisMachineScope: ["This machine, in the last {0} days.", "本机最近 {0} 天的情况。"],
  dayLate: ["Teammates' figures come a day late.", "队友的数据会晚一天到达。"],
  countingOff: [
    "Counting is off on this machine, so its sessions are missing. `wikiskill config set trackSessions true` turns it on.",
    "本机已关闭统计，因此不含本机的会话。运行 `wikiskill config set trackSessions true` 可开启。",
  ],
  partlyFollowed: [
    "Failures were followed in {0} of these sessions. The rest ran an earlier release, or had no hooks.",
    "其中 {0} 个会话跟踪了失败的后续，其余会话使用旧版本或没有钩子。",
  ],
  asMarkdown: ["`wikiskill report` prints this as one page.", "`wikiskill report` 可将本页输出为一页报告。"],
  "verdict-none": [
    "No agent session was counted, so there is nothing to say yet.",
    "尚未统计到代理会话，暂无结论。",
  ],
  "verdict-too little data": [
    "There is too little data to say whether the lessons help.",
    "数据不足，无法判断经验是否有帮助。",
  ],
  "verdict-observed": [
    "These figures are only observed. Without enough held-out sessions, they cannot show that the lessons help.",
    "这些只是观察到的数字。没有足够的对照会话，就无法证明经验有帮助。",
  ],
  "verdict-quicker": [
    "A holdout shows that agents get past known failures sooner with WikiSkill.",
    "对照实验表明：使用 WikiSkill 时，代理能更快解决已知的失败。",
  ],
  "verdict-slower": [
    "A holdout shows that agents get past known failures later with WikiSkill.",
    "对照实验表明：使用 WikiSkill 时，代理解决已知的失败反而更慢。",
  ],
  "verdict-no clear difference": [
    "A holdout shows no clear difference so far.",
    "对照实验目前未显示明显差异。",
  ],
  repeatsMet: ["Repeats met", "遇到的已知失败"],
  repeatsTold: ["Repeats told", "其中已告知"],
  tokensTold: ["Tokens, about", "token（估算）"],
  costNote: [
    "About {0 token|tokens} a session, at four bytes a token. Each text counts once; tool definitions, tool replies and the reviewer do not.",
    "平均每个会话约 {0} 个 token（按 4 字节一个估算）。每段文字只计一次，不含工具定义、工具回复和复盘代理。",
  ],

  failuresMet: ["Failures met", "遇到的失败"],
  repeatTold: ["Told its lesson", "已告知经验"],
  repeatUntold: ["Had a lesson, not told", "有经验但未告知"],
  hadNoLesson: ["Had no lesson", "没有经验"],
  callsToFix: ["Calls to a fix", "解决所需的调用次数"],
  callBands: [
    "1 call|2 to 3|4 to 7|8 to 15|16 or more|It stayed",
    "1 次|2–3 次|4–7 次|8–15 次|16 次以上|未解决",
  ],
  onlyObserved: ["Only observed", "仅为观察结果"],
  noneFollowed: ["No failure has been followed yet.", "还没有跟踪过任何失败。"],
  withNote: ["With a note", "有提示"],
  withoutNote: ["Without a note", "无提示"],
  wentAway: ["Went away", "已解决"],
  medianCalls: ["Median calls, if so", "调用次数中位数"],
  share: ["{0} ({1}%)", "{0}（{1}%）"],
  goneAfter: [
    "{0}: went away in {2} of {1 session|sessions}, after a median of {3 call|calls}.",
    "{0}：{1} 个会话中有 {2} 个得到解决，调用次数中位数为 {3}。",
  ],
  neverGone: ["{0}: went away in 0 of {1 session|sessions}.", "{0}：{1} 个会话均未解决。"],
  "compared-too little data": [
    "Too little data to compare. It takes 10 sessions on each side, from the same machines.",
    "数据不足，无法比较。两边各需 10 个来自相同机器的会话。",
  ],
  "compared-no clear difference": ["The difference could be chance.", "差异可能出于偶然。"],
  "compared-quicker": [
    "Those in the first row went away sooner, by more than chance would explain.",
    "第一行的失败解决得更快，差异难以用偶然解释。",
  ],
  "compared-slower": [
    "Those in the first row went away later or less often, by more than chance would explain.",
    "第一行的失败解决得更慢或更少，差异难以用偶然解释。",
  ],
  notASaving: [
    "These are mostly different failures, so a gap is no saving: it may only show which are easier.",
    "两边大多是不同的失败，因此差距不等于节省，可能只说明哪些失败更容易解决。",
  ],
  holdout: ["Against the holdout", "与对照组比较"],
  withWikiSkill: ["With WikiSkill", "使用 WikiSkill"],
  heldOut: ["Held out", "对照组"],
  byLot: [
    "These are known failures, and sessions fell on either side by lot.",
    "这里只计已知的失败，会话按抽签分组。",
  ],
  noHoldout: [
    "No holdout was drawn. `wikiskill config set holdout 0.1` keeps lessons from a tenth of a machine's sessions, as a control group.",
    "尚未设置对照组。运行 `wikiskill config set holdout 0.1`，本机十分之一的会话将不接收经验，作为对照。",
  ],

  didMost: ["Lessons that did most", "作用最大的经验"],
  noneStandsOut: ["None stands out from chance yet.", "还没有哪条经验的效果明显超出偶然。"],
  notShown: [
    "Where it is only observed, the lesson has not been shown to help: its failure may simply be an easy one.",
    "仅为观察结果的经验尚未被证实有效：它针对的失败可能本来就容易解决。",
  ],
  doNotHelp: ["Told, and do not help", "已告知却没有帮助"],
  noneSoFar: ["None so far.", "目前没有。"],
  otherLessons: ["Other lessons whose failure came up", "其他遇到过的经验"],
  helps: ["Helps, by the holdout", "对照证实有效"],
  quicker: ["Quicker, only observed", "较快（仅为观察）"],
  "does not help": ["Does not help", "没有帮助"],
  "no clear difference": ["No clear difference", "无明显差异"],
  doesItHelp: ["Does it help?", "是否有帮助"],
  shownAndOpened: [
    "In the last {0} days it was shown in {1 session|sessions}, and opened in {2}.",
    "最近 {0} 天内，{1} 个会话收到过它，{2} 个会话打开过它。",
  ],
  neverMet: ["No counted session has met its failure.", "已统计的会话都没有遇到过这个失败。"],
  judgedSince: [
    "Only sessions since {0} are judged, when it was last changed or confirmed.",
    "只评判 {0}（上次修改或确认）之后的会话。",
  ],
  "found-helps": [
    "Held-out sessions took longer over the same failure.",
    "对照组的会话解决同一失败用时更长。",
  ],
  "found-quicker": [
    "Fixes came sooner than for failures with no note. Its failure may simply be an easy one.",
    "比没有提示的失败解决得更快，但也可能只是这个失败本身较容易。",
  ],
  "found-does not help": [
    "The failure mostly stays after its note, or held-out sessions do as well.",
    "收到提示后失败大多仍未解决，或对照组的表现同样好。",
  ],
  "found-no clear difference": ["What difference there is could be chance.", "现有的差异可能出于偶然。"],
  "found-too little data": [
    "That is too little data to say whether it helps.",
    "数据不足，无法判断是否有帮助。",
  ],
  "why-unhelpful": [
    "Agents keep being told of it, and it does not seem to help. Its fix may be wrong, or its error may match other failures.",
    "代理一再收到这条经验，却似乎没有帮助。可能方法有误，或它的报错匹配了其他失败。",
  ],

  heardFrom: ["Whose agents have been heard from", "哪些人的代理有数据"],
  nobody: ["Nobody's.", "还没有。"],
  unheard: ["No session counted", "未统计到会话"],
  dismiss: ["Dismiss", "忽略"],
  bringBack: ["Bring it back", "恢复"],
  seeDismissed: ["Dismissed: {0}", "已忽略 {0} 项"],
  seeListed: ["Back to the list", "返回列表"],
} as const;
