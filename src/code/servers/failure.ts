import { UserError } from '../../base/errors.ts';

/** No language server could answer. Whoever can fall back on syntax and text catches this, and says so. */
export class ServerFailure extends UserError {}

/** None was tried: there is none, or it may not run here. */
export class ServerAbsent extends ServerFailure {}

/** A server has answered for another text than the one that we have. No edit may rest on such an answer. */
export class RangeMisfit extends UserError {}
