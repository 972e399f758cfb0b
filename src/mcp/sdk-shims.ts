/**
 * Stands in for the SDK's Node shims in the bundle (see scripts/build.ts). Those load a JSON Schema validator,
 * a third of the SDK's weight, at every start. The SDK needs it only to check elicited forms, and we elicit none.
 */
export { default as process } from 'node:process';

export class DefaultJsonSchemaValidator {
  getValidator(): never {
    throw new Error('Pass the server a jsonSchemaValidator before eliciting input.');
  }
}
