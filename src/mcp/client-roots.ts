import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import {
  CLIENT_CAPABILITIES_META_KEY,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  type McpServer,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { messageOf } from '../base/errors.ts';
import { log } from '../base/log.ts';
import { type Root, rootAt } from '../policy/roots.ts';
import type { Workspace } from '../workspace/workspace.ts';

const TIMEOUT_MS = 5000;

/** Gives a workspace that has no root of its own the roots that the client offers. */
export class ClientRoots {
  private fetched: Promise<void> | undefined;

  constructor(
    private readonly server: McpServer['server'],
    private readonly era: 'legacy' | 'modern',
    private readonly workspace: Workspace,
  ) {
    if (era === 'modern' || !workspace.acceptsClientRoots) return;
    server.oninitialized = () => this.fetch();
    server.setNotificationHandler('notifications/roots/list_changed', () => this.fetch());
  }

  /** Resolves once the roots are known, or to the result that asks for them: a 2026 server cannot send requests. */
  async settle({ mcpReq }: ServerContext): Promise<InputRequiredResult | undefined> {
    await this.fetched;
    const envelope = mcpReq.envelope as Record<string, { roots?: object } | undefined> | undefined;
    if (this.era === 'legacy' || !envelope?.[CLIENT_CAPABILITIES_META_KEY]?.roots) return undefined;
    // Nor does it hear of changes, so it asks with each call.
    if (!mcpReq.inputResponses) return inputRequired({ inputRequests: { roots: inputRequired.listRoots() } });
    const response = inputResponse(mcpReq.inputResponses, 'roots');
    if (response.kind === 'roots') this.adopt(response.roots);
    return undefined;
  }

  private fetch(): void {
    if (!this.server.getClientCapabilities()?.roots) return;
    this.fetched = this.server.listRoots(undefined, { timeout: TIMEOUT_MS }).then(
      ({ roots }) => this.adopt(roots),
      (error) => log.warn(`The client did not list its roots: ${messageOf(error)}`),
    );
  }

  private adopt(roots: { uri: string }[]): void {
    const found: Root[] = [];
    for (const root of roots) {
      try {
        found.push(rootAt(resolve(fileURLToPath(root.uri)), false));
      } catch (error) {
        log.warn(`Passed over a root of the client: ${messageOf(error)}`);
      }
    }
    this.workspace.setRoots(found);
  }
}
