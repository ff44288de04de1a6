import { createServer, type Server } from 'node:http';
import type { Logger } from './log';

export interface Reply {
  readonly status: number;
  readonly body: string;
  /** Plain text, unless given. */
  readonly contentType?: string;
}

export type Handler = (query: URLSearchParams) => Reply | Promise<Reply>;

/** The sidecar's GET routes. They need no credentials, so they must reveal nothing secret. */
export class Routes {
  private readonly handlers = new Map<string, Handler>();

  /** Serves `path` until the returned function is called. */
  add(path: string, handler: Handler): () => void {
    this.handlers.set(path, handler);
    return () => void this.handlers.delete(path);
  }

  async answer(method: string, target: string): Promise<Reply> {
    const [path, query] = target.split(/\?(.*)/s);
    const handler = this.handlers.get(path);
    if (!handler) return { status: 404, body: `Not found; try ${[...this.handlers.keys()].join(', ')}\n` };
    if (method !== 'GET' && method !== 'HEAD') return { status: 405, body: 'Only GET is served\n' };
    return handler(new URLSearchParams(query));
  }
}

/** Listens on every address of the pod, in both families where it has them. */
export function serve(routes: Routes, port: number, log: Logger, host?: string): Promise<Server> {
  const server = createServer((request, response) => {
    void routes
      .answer(request.method ?? '', request.url ?? '')
      .catch((error: unknown): Reply => {
        log.error('A request failed', { url: request.url, error });
        return { status: 500, body: 'Failed; see the log\n' };
      })
      .then(({ status, body, contentType = 'text/plain; charset=utf-8' }) =>
        response.writeHead(status, { 'content-type': contentType }).end(body),
      );
  });
  return new Promise((resolve, reject) => server.once('error', reject).listen(port, host, () => resolve(server)));
}
