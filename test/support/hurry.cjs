// Preloaded into the built program: its timers of half a minute and more, up to HURRY_UP_TO, run 200 times as fast.
const real = setTimeout;
const longest = Number(process.env.HURRY_UP_TO ?? Number.POSITIVE_INFINITY);
globalThis.setTimeout = (callback, ms, ...args) =>
  real(callback, ms >= 30_000 && ms <= longest ? ms / 200 : ms, ...args);
