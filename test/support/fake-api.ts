import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { type Connection, KubeClient } from '../../lib/kube';
import { close, listen } from './servers';

const PATH = /^\/(?:api\/v1|apis\/[^/]+\/[^/]+)(?:\/namespaces\/([^/]+))?\/([a-z]+)(?:\/([^/]+))?(?:\/(token))?$/;

export interface Call {
  verb: string;
  plural: string;
  namespace?: string;
  name?: string;
}

export function clientOf(server: string, deadlineMs?: number): KubeClient {
  const connection: Connection = {
    server,
    namespace: 'monitoring',
    options: async () => ({}),
    refresh: () => undefined,
  };
  return new KubeClient(connection, deadlineMs);
}

/** An API server in memory, for faults that need no cluster. It stores whatever it is given, valid or not. */
export class FakeApi {
  url = '';
  readonly calls: Call[] = [];
  /** A status to answer with, in place of serving the call. */
  deny: (call: Call) => number | undefined = () => undefined;
  ready = true;
  tokenSeconds = 86_400;
  private version = 0;
  private readonly objects = new Map<string, { plural: string; object: any }>();
  private readonly history: { plural: string; type: string; object: any }[] = [];
  private readonly watchers = new Set<() => void>();
  private readonly server = createServer((request, response) => void this.serve(request, response));

  async start(): Promise<this> {
    this.url = `http://${await listen(this.server)}`;
    return this;
  }

  stop(): Promise<void> {
    return close(this.server);
  }

  put(manifest: any): void {
    const plural = `${manifest.kind.toLowerCase()}s`;
    const key = keyOf(plural, manifest.metadata);
    const object = { ...manifest, metadata: { uid: key, ...manifest.metadata, resourceVersion: `${++this.version}` } };
    this.record(plural, this.objects.has(key) ? 'MODIFIED' : 'ADDED', object);
    this.objects.set(key, { plural, object });
  }

  remove({ kind, metadata }: any): void {
    const plural = `${kind.toLowerCase()}s`;
    this.objects.delete(keyOf(plural, metadata));
    this.record(plural, 'DELETED', { kind, metadata: { ...metadata, resourceVersion: `${++this.version}` } });
  }

  all(plural: string): any[] {
    return [...this.objects.values()].filter((stored) => stored.plural === plural).map(({ object }) => object);
  }

  private record(plural: string, type: string, object: any): void {
    this.history.push({ plural, type, object });
    for (const wake of this.watchers) wake();
  }

  private async serve(request: IncomingMessage, response: ServerResponse): Promise<unknown> {
    const { pathname, searchParams: params } = new URL(request.url!, this.url);
    const reply = (status: number, body: unknown = { code: status }) =>
      response.writeHead(status).end(JSON.stringify(body));
    if (pathname === '/readyz') return reply(this.ready ? 200 : 500);
    const [, namespace, plural = pathname, inPath, token] = PATH.exec(pathname) ?? [];
    const name = inPath ?? params.get('fieldSelector')?.replace('metadata.name=', '');
    const reading = inPath ? 'get' : params.has('watch') ? 'watch' : 'list';
    const call = { verb: request.method === 'GET' ? reading : request.method!.toLowerCase(), plural, namespace, name };
    this.calls.push(call);
    const denial = this.deny(call);
    if (denial) return reply(denial);

    const matches = ({ metadata }: any) =>
      (!namespace || metadata.namespace === namespace) && (!name || metadata.name === name);
    const found = this.all(plural).filter(matches);
    if (token) {
      const expirationTimestamp = new Date(Date.now() + this.tokenSeconds * 1000).toISOString();
      return reply(201, { status: { token: `token-${++this.version}`, expirationTimestamp } });
    }
    if (call.verb === 'get') return found[0] ? reply(200, found[0]) : reply(404);
    if (call.verb === 'list') {
      const [start, resourceVersion] = (params.get('continue') ?? `0/${this.version}`).split('/');
      const end = Number(start) + Number(params.get('limit'));
      const metadata = { resourceVersion, continue: end < found.length ? `${end}/${resourceVersion}` : '' };
      return reply(200, { metadata, items: found.slice(Number(start), end) });
    }
    if (call.verb === 'watch') return this.watch(plural, matches, params, response);

    const body = JSON.parse(Buffer.concat(await request.toArray()).toString());
    const metadata = { ...found[0]?.metadata, ...body.metadata, namespace };
    if (call.verb === 'post' && this.objects.has(keyOf(plural, metadata))) return reply(409);
    this.put({ kind: plural.slice(0, -1), ...(inPath && found[0]), ...body, metadata });
    return reply(200, body);
  }

  private watch(plural: string, matches: (object: any) => boolean, params: URLSearchParams, response: ServerResponse) {
    const from = Number(params.get('resourceVersion'));
    const line = (type: string, object: any) => `${JSON.stringify({ type, object })}\n`;
    let sent = 0;
    const flush = () => {
      for (const event of this.history.slice(sent)) {
        const due = event.plural === plural && matches(event.object) && event.object.metadata.resourceVersion > from;
        if (due) response.write(line(event.type, event.object));
      }
      sent = this.history.length;
    };
    const finish = () => {
      this.watchers.delete(flush);
      response.end(line('BOOKMARK', { metadata: { resourceVersion: `${this.version}` } }));
    };
    const timer = setTimeout(finish, Number(params.get('timeoutSeconds')) * 1000);
    response.writeHead(200).flushHeaders();
    response.on('close', () => {
      clearTimeout(timer);
      this.watchers.delete(flush);
    });
    this.watchers.add(flush);
    flush();
  }
}

const keyOf = (plural: string, { namespace = '', name }: any) => `${plural}/${namespace}/${name}`;
