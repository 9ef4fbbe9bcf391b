// Stands in for @secretlint/profiler, which keeps every measurement for ever and scans them all
// at each new one. In a long-lived host that is a leak.
export const secretLintProfiler = { mark() {} };
