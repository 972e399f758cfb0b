import { UserError } from '../../base/errors.ts';
import { isRecord } from '../../base/json.ts';
import { httpRequest, parseUrl, textOf } from '../http.ts';
import type { HttpTool } from '../schema.ts';
import { argumentText, type Bindings, type Piece, shownPieces, textOfPieces } from './bindings.ts';
import type { Step } from './steps.ts';

type Request = HttpTool['requests'][number];

/** Encodes each argument, so that it stays within the host label, path segment or query value that it stands in. */
function encodedUrl(template: string, bindings: Bindings): Piece[] {
  const pieces: Piece[] = [];
  for (const piece of bindings.pieces(template)) {
    const before = textOfPieces(pieces);
    if (piece.from === 'omitted' && !before.includes('?')) {
      throw new UserError(`Invalid arguments. The URL needs "${piece.placeholder.name}".`);
    }
    if (piece.from !== 'argument') {
      pieces.push(piece);
      continue;
    }
    const { name } = piece.placeholder;
    const isInHost = !/^\w+:\/\/[^/?#]*[/?#]/.test(before);
    if (isInHost && !bindings.isListed(name) && !/^[\w-]+$/.test(piece.text)) {
      throw new UserError(
        `The argument "${name}" would choose the host. Use letters, digits and hyphens, or list it in an enum.`,
      );
    }
    if (!isInHost && !/[?#]/.test(before) && /^\.{0,2}$/.test(piece.text)) {
      throw new UserError(`The argument "${name}" is "${piece.text}", which would lead to another path.`);
    }
    pieces.push(isInHost ? piece : { ...piece, text: encodeURIComponent(piece.text.toWellFormed()) });
  }
  return pieces;
}

/** A value that is one placeholder keeps its argument's type, and is left out with it. */
function filledJson(value: unknown, bindings: Bindings): unknown {
  if (Array.isArray(value)) return value.map((item) => filledJson(item, bindings));
  if (isRecord(value))
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, filledJson(item, bindings)]));
  if (typeof value !== 'string') return value;
  const pieces = bindings.pieces(value);
  if (pieces.length === 1 && pieces[0].from === 'argument') return pieces[0].value;
  return pieces.length === 1 && pieces[0].from === 'omitted' ? undefined : textOfPieces(pieces);
}

function addParameters(parameters: URLSearchParams, values: object): void {
  for (const [name, value] of Object.entries(values)) {
    for (const item of [value ?? []].flat()) parameters.append(name, argumentText(item));
  }
}

export function httpStep(request: Request, bindings: Bindings): Step {
  const { method } = request;
  const pieces = encodedUrl(request.url, bindings);
  const unset = pieces.find((piece) => piece.from === 'unknown' && piece.placeholder.fallback === undefined);
  if (unset) throw new UserError(`The URL ${request.url} needs ${unset.text}, which is not set.`);
  const url = parseUrl(textOfPieces(pieces), undefined, shownPieces(pieces));
  const headerPieces = Object.entries(request.headers).map(
    ([name, value]) => [name.toLowerCase(), bindings.pieces(value)] as const,
  );
  const headers = Object.fromEntries(headerPieces.map(([name, parts]) => [name, textOfPieces(parts)]));

  // Every argument is sent, unless it has its place in a header, which is where secrets go.
  const inHeaders = headerPieces.flatMap(([, parts]) =>
    parts.map((part) => part.from === 'argument' && part.placeholder.name),
  );
  const args = [...bindings.values].filter(
    ([name]) => !inHeaders.includes(name) && name !== bindings.definition.flexibleArg,
  );
  const [query, fields] = [request.query, request.body].map((map) => filledJson(map, bindings) as object);
  const hasBody = /^P/.test(method) || (method === 'DELETE' && Object.keys(fields).length > 0);
  // No argument may override a parameter that the URL spells out.
  const free = Object.fromEntries(args.filter(([name]) => hasBody || !url.searchParams.has(name)));
  const parameters = new URLSearchParams();
  addParameters(parameters, hasBody ? query : { ...free, ...query, ...fields });
  if (parameters.size > 0) url.search += `${url.search ? '&' : ''}${parameters}`;

  let body: string | undefined;
  if (hasBody) {
    headers['content-type'] ??= 'application/json';
    const form = /x-www-form-urlencoded/i.test(headers['content-type']) ? new URLSearchParams() : undefined;
    const all = { ...free, ...query, ...fields };
    if (form) addParameters(form, all);
    body = form ? `${form}` : JSON.stringify(all);
  }
  return {
    shown: `${method} ${shownPieces(pieces)}`,
    async run({ timeoutMs, signal }) {
      try {
        const response = await httpRequest({ url, method, headers, body, timeoutMs, signal });
        return {
          success: response.ok,
          status: response.status,
          outcome: `status ${response.status}`,
          output: textOf(response),
        };
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        return { success: false, status: null, outcome: error.message, output: '' };
      }
    },
  };
}
