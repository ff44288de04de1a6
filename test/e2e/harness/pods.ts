import { spawn } from 'node:child_process';
import { eventually } from './eventually';
import { get, tryKubectl } from './kubectl';

export const isSealed = process.env.E2E_CLUSTER === 'sealed';

/** Waits until the pod is ready, and returns it. A failure carries the pod's events and logs. */
export async function readyPod(namespace: string, name: string, seconds = 180): Promise<any> {
  try {
    return await eventually(
      async () => {
        const pod = await get('pod', name, '-n', namespace);
        const ready = pod.status.conditions?.some((c: any) => c.type === 'Ready' && c.status === 'True');
        if (!ready || pod.metadata.deletionTimestamp) throw new Error(JSON.stringify(pod.status));
        return pod;
      },
      seconds,
      1000,
    );
  } catch (error) {
    const events = await tryKubectl(['events', '-n', namespace]);
    const output = await tryKubectl(['logs', '-n', namespace, name, '--all-containers', '--prefix', '--tail=30']);
    throw new Error(`Pod ${namespace}/${name} is not ready: ${error}\n${events.stdout}\n${output.stdout}`);
  }
}

/** The `host:port` at which this process reaches a pod's port, for as long as that pod lives. */
export async function podAddress(namespace: string, name: string, port: number): Promise<string> {
  if (isSealed) return `${(await get('pod', name, '-n', namespace)).status.podIP}:${port}`;
  const forward = spawn('kubectl', ['port-forward', '-n', namespace, name, `:${port}`]);
  process.once('exit', () => forward.kill());
  return new Promise((resolve, reject) => {
    forward.once('exit', () => reject(new Error(`Cannot forward to ${namespace}/${name}:${port}`)));
    forward.stdout.on('data', (chunk) => {
      const address = /127\.0\.0\.1:\d+/.exec(String(chunk));
      if (!address) return;
      for (const handle of [forward, forward.stdin, forward.stdout, forward.stderr]) (handle as any).unref();
      resolve(address[0]);
    });
  });
}
