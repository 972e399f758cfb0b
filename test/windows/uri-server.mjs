// A stand-in language server that spells URIs as VS Code does: a small drive letter, and an escaped colon.
let input = '';
process.stdin.setEncoding('latin1').on('data', (chunk) => {
  input += chunk;
  for (;;) {
    const [head, length] = /^Content-Length: (\d+)\r\n\r\n/.exec(input) ?? [];
    if (!head || input.length < head.length + Number(length)) return;
    const { id, method, params } = JSON.parse(input.slice(head.length, head.length + Number(length)));
    input = input.slice(head.length + Number(length));
    if (id === undefined) continue;
    const uri = params.textDocument?.uri.replace(/\/([A-Z]):/, (_, drive) => `/${drive.toLowerCase()}%3A`);
    const at = (line, character) => ({ uri, range: { start: { line, character }, end: { line, character } } });
    const body = JSON.stringify({
      jsonrpc: '2.0',
      id,
      result:
        method === 'initialize' ? { capabilities: {} } : method.endsWith('references') ? [at(0, 3), at(1, 9)] : null,
    });
    process.stdout.write(`Content-Length: ${body.length}\r\n\r\n${body}`);
  }
});
