// Preloaded into the built program: its timers of half a minute and more run 200 times as fast.
const real = setTimeout;
globalThis.setTimeout = (callback, ms, ...args) => real(callback, ms >= 30_000 ? ms / 200 : ms, ...args);
