import { UserError } from '../../base/errors.ts';

export function checkOutputPath(path: string): true {
  if (/^([\\/]|[a-z]:)|(^|[\\/])\.\.([\\/]|$)/i.test(path)) {
    throw new UserError('Its outputPath must stay in the output folder: it cannot be absolute, or hold "..".');
  }
  return true;
}
