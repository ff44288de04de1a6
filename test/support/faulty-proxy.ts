import * as http from 'node:http';
import * as https from 'node:https';
import { close, listen } from './servers';

const status = (code: number) => JSON.stringify({ kind: 'Status', code, message: 'injected' });
const open = (response: http.ServerResponse) => {
  if (!response.headersSent) response.writeHead(200).flushHeaders();
  return response;
};
const refuse =
  (code: number, headers = {}) =>
  (response: http.ServerResponse) =>
    response.headersSent ? response.destroy() : response.writeHead(code, headers).end(status(code));

/** What can befall a request. One that is under way is cut off from the server first. */
export const FAULTS = {
  reset: (response: http.ServerResponse) => response.socket?.destroy(),
  'no answer': () => undefined,
  silence: open,
  'an end at once': (response: http.ServerResponse) => open(response).end(),
  'a malformed line': (response: http.ServerResponse) => open(response).end('{"type":"ADDED","object":{"meta\n'),
  'JSON of another kind': (response: http.ServerResponse) => open(response).end('{"hello":"world"}\n'),
  'a 410 event': (response: http.ServerResponse) => open(response).end(`{"type":"ERROR","object":${status(410)}}\n`),
  'a 401': refuse(401),
  'a 410': refuse(410),
  'a 429': refuse(429, { 'retry-after': '1' }),
  'a 500': refuse(500),
  'a 503': refuse(503),
};

export type Fault = keyof typeof FAULTS;

export interface Seen {
  time: number;
  method: string;
  url: string;
  authorization?: string;
}

/** Stands before an API server, on loopback, and spoils the requests that it is told to. */
export class FaultyProxy {
  url = '';
  readonly seen: Seen[] = [];
  /** Asked about each new request. */
  choose: (request: Seen) => Fault | undefined = () => undefined;
  private readonly active = new Map<http.ServerResponse, { url: string; cut: () => void }>();
  private readonly server: http.Server;

  /** With `tls`, it serves that certificate and trusts `ca` upstream. */
  constructor(
    public upstream: string,
    private readonly tls?: { key: string; cert: string; ca: string },
  ) {
    const serve = this.serve.bind(this);
    this.server = tls ? https.createServer({ key: tls.key, cert: tls.cert }, serve) : http.createServer(serve);
  }

  get watches(): string[] {
    return [...this.active.values()].map(({ url }) => url).filter((url) => url.includes('watch=true'));
  }

  async start(): Promise<this> {
    this.url = `${this.tls ? 'https' : 'http'}://${await listen(this.server)}`;
    return this;
  }

  stop(): Promise<void> {
    return close(this.server);
  }

  /** Spoils the open requests whose URL matches, and the next `times` new ones. */
  inject(fault: Fault, pattern: RegExp, times = 0): void {
    this.choose = ({ url }) => (pattern.test(url) && times-- > 0 ? fault : undefined);
    for (const [response, { url, cut }] of [...this.active]) {
      if (!pattern.test(url) || response.writableEnded) continue;
      cut();
      FAULTS[fault](response);
    }
  }

  private serve(request: http.IncomingMessage, response: http.ServerResponse): void {
    const { method = '', url = '', headers } = request;
    const seen = { time: Date.now(), method, url, authorization: headers.authorization };
    this.seen.push(seen);
    const fault = this.choose(seen);
    const cut = fault ? () => undefined : this.forward(request, response);
    this.active.set(response, { url, cut });
    response.on('close', () => {
      this.active.delete(response);
      cut();
    });
    if (fault) FAULTS[fault](response);
  }

  private forward(request: http.IncomingMessage, response: http.ServerResponse): () => void {
    const { host: _host, ...headers } = request.headers;
    const options = { method: request.method, headers, ca: this.tls?.ca };
    const outgoing = (this.tls ? https : http).request(this.upstream + request.url, options);
    let attached = true;
    const fail = () => attached && response.destroy();
    outgoing.on('error', fail).on('response', (incoming) => {
      response.writeHead(incoming.statusCode!, incoming.headers).flushHeaders();
      incoming.on('error', fail);
      incoming.on('data', (chunk) => attached && response.write(chunk));
      incoming.on('end', () => attached && response.end());
    });
    request.pipe(outgoing);
    return () => {
      attached = false;
      outgoing.destroy();
    };
  }
}
