/** With no config, nothing says how strict a file is meant to be, nor what runs it. Errors that turn on that are left out. */

import type { Diagnostic } from 'vscode-languageserver-protocol';

const BY_OPTION = {
  noImplicitAny: [
    7005, 7006, 7008, 7009, 7010, 7011, 7015, 7016, 7017, 7018, 7019, 7022, 7023, 7024, 7026, 7031, 7034, 7053,
  ],
  noImplicitThis: [2683],
  strictNullChecks: [2454, 2531, 2532, 2533, 2564, 2721, 2722, 18047, 18048, 18049],
  useUnknownInCatchVariables: [18046],
  types: [2580, 2581, 2582, 2591, 2592, 2593, 2867, 2868],
  jsx: [2874, 2875, 17004],
  experimentalDecorators: [1206, 1238, 1240, 1241, 1270, 1271],
  module: [1202, 1203, 2882, 5097],
};
const CODES = new Set(Object.values(BY_OPTION).flat());
const MISSING_MODULE = 2307;

/** A module that is not found, and whose name is no path, may be an alias or a URL. */
export function mayBeAlias({ code, message }: Diagnostic): boolean {
  return code === MISSING_MODULE && !/'\.\.?\//.test(`${message}`);
}

export function holdsUnderAnyOptions(error: Diagnostic): boolean {
  return !mayBeAlias(error) && !CODES.has(Number(error.code));
}
