/** What is approved, by the manual's rules and nothing else. The simulation holds every machine to it. */
export class ApprovalModel {
  reviewers = ["alice"];
  /** Each version that a reviewer has merged, oldest first. */
  versions = [];

  merged(login, version) {
    if (this.reviewers.includes(login)) this.versions.push({ ...version, isTakenBack: false });
  }

  /** Takes back every version of a skill, or only those after the one that was put back. */
  tookBack(skill, putBack) {
    const later = this.versions.slice(this.versions.indexOf(putBack) + 1);
    for (const version of later) if (version.skill === skill) version.isTakenBack = true;
  }

  get inForce() {
    return this.versions.filter(({ isTakenBack }) => !isTakenBack);
  }

  wasEverApproved(text) {
    return this.versions.some((version) => version.text === text);
  }

  /** While a skill's folder exists, its newest version that has not been taken back. */
  due(folders) {
    const held = this.inForce.filter(({ skill }) => folders.includes(skill));
    return Object.fromEntries(held.map(({ skill, text }) => [skill, text]));
  }
}
