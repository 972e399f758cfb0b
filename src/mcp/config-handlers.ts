/** Prompts, resources and the notices of their changes. */

import { type McpServer, ProtocolError, ProtocolErrorCode, ResourceNotFoundError } from '@modelcontextprotocol/server';
import { messageOf, UserError } from '../base/errors.ts';
import { renderGap } from '../base/gaps.ts';
import { log } from '../base/log.ts';
import { findDocument, resourceOf } from '../config/documents/resources.ts';
import type { Config, ItemKind } from '../config/model.ts';
import { argumentsOf, listedPrompts, renderPrompt } from '../config/prompts.ts';
import { withWholeEdits } from '../edit/whole-edits.ts';
import { offersDocumentTools } from '../tools/config-tools.ts';
import type { Workspace } from '../workspace/workspace.ts';

type Server = McpServer['server'];

const MIME_TYPE = 'text/markdown';
const MAX_SUBSCRIPTIONS = 1000;

/** One connection's subscriptions to documents. Several of its requests may ask for the same one. */
export class ResourceSubscriptions {
  /** Where notices go, once the connection has its server. */
  onUpdate: ((uri: string) => void) | undefined;
  private readonly byUri = new Map<string, { holders: Set<unknown>; ending: Promise<() => void> }>();

  constructor(private readonly workspace: Workspace) {}

  async add(uri: string, holder: unknown): Promise<void> {
    if (this.byUri.size >= MAX_SUBSCRIPTIONS && !this.byUri.has(uri))
      throw new ProtocolError(
        ProtocolErrorCode.InvalidParams,
        `At most ${MAX_SUBSCRIPTIONS} documents can be followed.`,
      );
    const updated = (): void => this.onUpdate?.(uri);
    const entry = this.byUri.get(uri) ?? { holders: new Set(), ending: this.workspace.config.subscribe(uri, updated) };
    this.byUri.set(uri, entry);
    entry.holders.add(holder);
    await entry.ending;
  }

  /** A client is told that it is subscribed only once that is true, so this comes first. */
  async addAll(uris: string[], holder: unknown): Promise<void> {
    await Promise.allSettled(uris.map((uri) => this.add(uri, holder)));
  }

  /** Ends what this holder asked for, or with none given, everything. */
  remove(holder?: unknown): void {
    for (const [uri, { holders, ending }] of this.byUri) {
      holders.delete(holder);
      if (holder !== undefined && holders.size > 0) continue;
      this.byUri.delete(uri);
      ending.then((end) => end()).catch(() => {});
    }
  }
}

/** The SDK answers a 2026 client's `subscriptions/listen` itself, so only the transport can learn which documents to follow. */
export function listenedUris(message: unknown): string[] | undefined {
  const { method, params } = (message ?? {}) as {
    method?: string;
    params?: { notifications?: { resourceSubscriptions?: unknown } };
  };
  const uris = method === 'subscriptions/listen' && params?.notifications?.resourceSubscriptions;
  return Array.isArray(uris) ? uris.map(String) : undefined;
}

async function asProtocolError<T>(code: ProtocolErrorCode, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof UserError ? new ProtocolError(code, error.message) : error;
  }
}

export function servePrompts(server: Server, { config }: Workspace): void {
  server.setRequestHandler('prompts/list', async () => ({
    prompts: listedPrompts(await config.withRemote()).map((prompt) => ({
      name: prompt.id,
      description: prompt.description,
      arguments: argumentsOf(prompt),
    })),
  }));
  server.setRequestHandler('prompts/get', ({ params }) =>
    asProtocolError(ProtocolErrorCode.InvalidParams, async () => {
      const local = await config.current();
      const prompt = local.prompts.get(params.name);
      const isLocal = prompt?.isRemote === false && prompt.extend.length === 0;
      const { description, messages } = renderPrompt(
        isLocal ? local : await config.withRemote(),
        params.name,
        params.arguments ?? {},
      );
      return {
        description,
        messages: messages.map(({ role, content }) => ({ role, content: { type: 'text' as const, text: content } })),
      };
    }),
  );
}

export function serveResources(server: Server, workspace: Workspace): void {
  server.setRequestHandler('resources/list', async () => {
    const config = await workspace.config.current();
    return {
      resources: [...config.documents.values()].map((document) => ({
        ...resourceOf(document, config),
        mimeType: MIME_TYPE,
      })),
    };
  });
  server.setRequestHandler('resources/templates/list', () => ({ resourceTemplates: [] }));
  server.setRequestHandler('resources/read', async ({ params: { uri } }, { mcpReq }) => {
    const config = await workspace.config.current();
    const document = findDocument(config, uri);
    if (!document) throw new ResourceNotFoundError(uri);
    const { signal } = mcpReq;
    const { result, gap } = await asProtocolError(ProtocolErrorCode.InternalError, () =>
      withWholeEdits(workspace, signal, () => workspace.render(document, signal)),
    );
    const text = gap ? `> Incomplete. ${renderGap(gap).message}\n\n${result.text}` : result.text;
    return { contents: [{ uri, mimeType: MIME_TYPE, text }] };
  });
}

type List = 'tools' | 'prompts' | 'resources';

/** The lists that a reload has changed. */
export function changedLists(before: Config, after: Config, kinds: Set<ItemKind>): List[] {
  const isChanged = {
    tools: kinds.has('tools') || offersDocumentTools(before) !== offersDocumentTools(after),
    prompts: kinds.has('prompts'),
    resources: kinds.has('documents'),
  };
  return (['tools', 'prompts', 'resources'] as const).filter((list) => isChanged[list]);
}

/** For a connection that lasts. */
export function serveNotices(server: Server, { config }: Workspace, subscriptions: ResourceSubscriptions): void {
  server.setRequestHandler('resources/subscribe', async ({ params: { uri } }) => {
    await subscriptions.add(uri, `subscribe ${uri}`);
    return {};
  });
  server.setRequestHandler('resources/unsubscribe', ({ params: { uri } }) => {
    subscriptions.remove(`subscribe ${uri}`);
    return {};
  });
  subscriptions.onUpdate = (uri) => void server.sendResourceUpdated({ uri }).catch(() => {});
  const senders = {
    tools: 'sendToolListChanged',
    prompts: 'sendPromptListChanged',
    resources: 'sendResourceListChanged',
  } as const;
  const stop = config.onChange((...change) => {
    for (const list of changedLists(...change)) {
      server[senders[list]]().then(
        () => log.info(`Sent ${list}/list_changed`),
        (error) => log.debug(`Could not send ${list}/list_changed: ${messageOf(error)}`),
      );
    }
  });
  server.onclose = () => {
    stop();
    subscriptions.remove();
  };
}
