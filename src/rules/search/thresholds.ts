// Every score at which WikiSkill decides that two texts are about the same thing. Scores run from 0 to 1.

/** The share of a known error's terms that an output must repeat, line against line. */
export const MATCH_SHARE = 0.75;
/** The share of a pattern's title or occasion that a request must repeat. */
export const HEADLINE_SHARE = 0.6;
/** A search score at which a request is about a pattern, whatever its title. */
export const STRONG_SCORE = 0.4;
/** A search score at which a new lesson's writer is shown an older one. */
export const SIMILAR_SCORE = 0.3;
/** The share of wording at which two patterns are offered for merging. */
export const LIKELY_TWINS = 0.5;
/** Two lessons about one error need this much less wording in common. */
export const SAME_ERROR_BONUS = 0.3;
/** The share of wording at which a draft becomes a change to an existing skill. */
export const TWIN_SKILLS = 0.6;
/** The share of wording at which the reviewer is asked to consolidate skills. */
export const OVERLAPPING_SKILLS = 0.25;

/** The share of wording at which a changed rule of an imported file is an edit of an earlier one. */
export const EDITED_RULE = 0.4;
