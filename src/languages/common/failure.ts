import type { Diagnostic } from 'vscode-languageserver-protocol';
import { UserError } from '../../base/errors.ts';
import type { GapCode } from '../../base/gaps.ts';

/** No language server could answer. Whoever can fall back on syntax and text catches this, and says so. */
export class ServerFailure extends UserError {
  constructor(
    message: string,
    readonly code: GapCode = 'server-failed',
  ) {
    super(message);
  }
}

/** None was tried: there is none, or it may not run here. */
export class ServerAbsent extends ServerFailure {
  constructor(message: string, code: GapCode = 'no-server') {
    super(message, code);
  }
}

/** The build does not compile the file, or cannot as things stand. So none of its errors is known, not even of syntax. */
export class NotJudged extends ServerFailure {
  constructor(
    message: string,
    code: GapCode,
    /** What the server said all the same. It is to be believed if the file could be judged before an edit. */
    readonly doubted?: Diagnostic[],
  ) {
    super(message, code);
  }
}

/** A server has answered for another text than the one that we have. No edit may rest on such an answer. */
export class RangeMisfit extends UserError {}

/** Says why words of a server are left out. */
export function withheldFor(path: string): string {
  return `What is withheld could come from a file that may not be read, such as ${path}: one that the config's exclude hides, or that lies outside a root that is not trusted.`;
}
