/** What the conformance suite asks for by name: from a config where one can say it, and otherwise laid over our handlers. */
import { MissingRequiredClientCapabilityError } from '@modelcontextprotocol/server';
import { echo, prompt } from './config.ts';

const shell = (id, script) => ({ id, description: id, commands: [{ cmd: 'sh', args: ['-c', script] }] });
const adding = (section, item) => `echo '${JSON.stringify({ [section]: [item] })}' > more/${section}.json`;

export const CONFIG = {
  import: ['more/*.json'],
  tools: [
    ...['test_simple_text', 'test_logging_tool', 'test_streaming_elicitation'].map((id) => shell(id, 'echo Text')),
    shell('test_error_handling', 'exit 1'),
    shell('test_tool_with_progress', 'sleep 1.2'),
    shell('test_trigger_tool_change', adding('tools', echo('added'))),
    shell('test_trigger_prompt_change', adding('prompts', prompt('added', 'Text', { description: 'Added' }))),
    shell('test_missing_capability', 'true'),
  ],
  prompts: [
    prompt('test_simple_prompt', 'Text', { description: 'Simple' }),
    prompt('test_prompt_with_arguments', '{{arg1}} and {{arg2}}', {
      description: 'With arguments',
      schema: { properties: { arg1: {}, arg2: {} } },
    }),
  ],
  documents: [{ description: 'Notes', outputPath: 'notes.md', sources: [{ type: 'text', content: 'Text' }] }],
};

const data = btoa('bytes');
const text = { type: 'text', text: 'Text' };
const image = { type: 'image', mimeType: 'image/png', data };
const resource = (uri = 'test://embedded-resource') => ({
  type: 'resource',
  resource: { uri, mimeType: 'text/plain', text: 'Text' },
});
const said = (...contents) => ({ messages: contents.map((content) => ({ role: 'user', content })) });

const ANSWERS = {
  test_image_content: () => ({ content: [image] }),
  test_audio_content: () => ({ content: [{ type: 'audio', mimeType: 'audio/wav', data }] }),
  test_embedded_resource: () => ({ content: [resource()] }),
  test_multiple_content_types: () => ({ content: [text, image, resource()] }),
  test_missing_capability: () => {
    throw new MissingRequiredClientCapabilityError({ requiredCapabilities: { sampling: {} } });
  },
  test_prompt_with_embedded_resource: (params) => said(resource(params.arguments.resourceUri), text),
  test_prompt_with_image: () => said(image, text),
  'test://static-text': ({ uri }) => ({ contents: [{ uri, mimeType: 'text/plain', text: 'Text' }] }),
  'test://static-binary': ({ uri }) => ({ contents: [{ uri, mimeType: 'image/png', blob: data }] }),
  'test://template/123/data': ({ uri }) => ({ contents: [{ uri, mimeType: 'text/plain', text: 'Item 123' }] }),
};

/** A replacement for the SDK's `setRequestHandler`. */
export function withFixtures(setRequestHandler) {
  return function (method, handler) {
    const answer = (request, context) =>
      ANSWERS[request.params.name ?? request.params.uri]?.(request.params) ?? handler(request, context);
    return setRequestHandler.call(
      this,
      method,
      /^(tools\/call|prompts\/get|resources\/read)$/.test(method) ? answer : handler,
    );
  };
}
