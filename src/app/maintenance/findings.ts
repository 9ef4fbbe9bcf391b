export interface Check {
  name: string;
  status: "ok" | "warn" | "fail";
  detail: string;
  fix?: string;
}

export type Finding = Omit<Check, "name">;

export const fine = (detail: string): Finding => ({ status: "ok", detail });

export const warn = (detail: string, fix?: string): Finding => ({ status: "warn", detail, fix });

export const fail = (detail: string, fix?: string): Finding => ({ status: "fail", detail, fix });
