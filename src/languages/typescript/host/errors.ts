/** The errors that `tsc` would print. */

import { resolve } from 'node:path';
import type TS from 'typescript-5.9';
import type { ProjectError } from '../../common/server.ts';
import type { Report } from './protocol.ts';
import type { Service } from './service.ts';
import type { Held, Services } from './services.ts';

/** By the compiler's category: warning, error, suggestion and message. */
const SEVERITIES = [2, 1, 4, 3] as const;
/** A referenced project has to be composite, and to emit. That is no fault where the reference is ours. */
const UNFIT_REFERENCE = [6306, 6310];
/** A config that takes in no file is often a base for others, or waits for its first. */
const NO_INPUTS = [18002, 18003];

function messageOf({ ts }: Service, { messageText }: TS.Diagnostic): string {
  return ts.flattenDiagnosticMessageText(messageText, '\n');
}

function diagnosticsOf({ ts, language, program, settings: { options } }: Service, name: string): TS.Diagnostic[] {
  const syntactic = language.getSyntacticDiagnostics(name);
  if (options.noCheck) return syntactic;
  // The service adds the errors of declarations. Before 5.6, `tsc` found those only by emitting.
  const skipsDeclarations = options.noEmit && Number(ts.versionMajorMinor) < 5.6;
  const file = program.getSourceFile(name);
  return [
    ...syntactic,
    ...(skipsDeclarations ? program.getSemanticDiagnostics(file) : language.getSemanticDiagnostics(name)),
  ];
}

/** Whether the program takes the file from a referenced project, and so finds no fault in it. */
function isBorrowed({ program }: Service, name: string): boolean {
  const internal = program as { isSourceOfProjectReferenceRedirect?(name: string): boolean };
  return internal.isSourceOfProjectReferenceRedirect?.(name) ?? false;
}

function reportOn({ places }: Services, { service, name }: Held): Report {
  const items = diagnosticsOf(service, name).map((one) => ({
    range: places.rangeOf(name, { start: one.start ?? 0, length: one.length ?? 0 }),
    severity: SEVERITIES[one.category],
    code: one.code,
    message: messageOf(service, one),
  }));
  return { items };
}

/** Under the first of these projects that checks the file. Null if none does. */
export function fileErrors(services: Services, path: string, configs: string[]): Report | null {
  for (const service of services.of(configs)) {
    const name = services.heldBy(service, path).find((held) => !isBorrowed(service, held.name))?.name;
    if (name) return reportOn(services, { service, name });
  }
  return null;
}

export function outsiderErrors(services: Services, path: string, config: string): Report | null {
  const held = services.outsider(path, config);
  return held ? reportOn(services, held) : null;
}

/** For each config, the errors of its options, and those with no place, such as a missing library of types. */
export function projectErrors(services: Services, configs: string[]): [string, ProjectError[]][] {
  return services.of(configs).map((service) => {
    const { config, isActive, buildsOn } = service.setup;
    services.makeRoom();
    const found = [...service.settings.errors, ...(isActive ? service.language.getCompilerOptionsDiagnostics() : [])];
    const isOurs = (one: TS.Diagnostic): boolean =>
      UNFIT_REFERENCE.includes(one.code) && buildsOn.length > 0 && !one.file;
    const errors = found
      .filter((one) => !NO_INPUTS.includes(one.code) && !isOurs(one))
      .map((one) => {
        const path = one.file ? resolve(one.file.fileName) : config;
        const { line, character } = services.places.positionOf(path, one.start ?? 0);
        const message = messageOf(service, one).replace(/\s*\n\s*/g, ' ');
        return { path, line: line + 1, column: character + 1, code: `TS${one.code}`, message };
      });
    return [config, errors];
  });
}
