import { UserError } from '../../base/errors.ts';

/** No language server could answer. Whoever can fall back on syntax and text catches this, and says so. */
export class ServerFailure extends UserError {}

/** None was tried: there is none, or it may not run here. */
export class ServerAbsent extends ServerFailure {}
