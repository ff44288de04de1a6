// The entry point of bundles/cli.js.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Io } from './io';
import { run } from './run';

const io: Io = {
  stdin: () => process.stdin,
  out: (text) => void process.stdout.write(text),
  err: (text) => void process.stderr.write(text),
};

// With either of these set, the YAML library prints all that it reads, Secrets included.
delete process.env.LOG_STREAM;
delete process.env.LOG_TOKENS;

// A reader such as `head` may stop early, which must not change the verdict.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
}

const packageVersion = (): string => JSON.parse(readFileSync(join(__dirname, '../package.json'), 'utf8')).version;

run(process.argv.slice(2), io, packageVersion).then(
  (code) => (process.exitCode = code),
  (error) => {
    // Node's own exit code for this would be 1, which means a verdict on the input.
    console.error(error);
    process.exitCode = 2;
  },
);
