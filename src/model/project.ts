export interface Project {
  id: string;
  /** For this machine's settings. It is never recorded. */
  name: string;
  folder: string;
}
