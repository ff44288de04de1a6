import { rmSync } from 'node:fs';

export default function teardown(): void {
  const folder = process.env.PACKAGE_TEST_FOLDER!;
  if (process.env.KEEP_FILES) console.log(`The tests' files are in ${folder}`);
  else rmSync(folder, { recursive: true, force: true });
}
