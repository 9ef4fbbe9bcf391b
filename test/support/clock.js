// Preloaded with --import: moves this process's clock by CLOCK_SKEW_MS.
const skew = Number(process.env.CLOCK_SKEW_MS);
const RealDate = Date;
globalThis.Date = class extends RealDate {
  constructor(...given) {
    super(...(given.length > 0 ? given : [RealDate.now() + skew]));
  }

  static now() {
    return RealDate.now() + skew;
  }

  static [Symbol.hasInstance](value) {
    return value instanceof RealDate;
  }
};
