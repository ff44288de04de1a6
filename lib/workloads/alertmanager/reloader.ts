/**
 * The program of the `config-reloader` container, for `node -e PROGRAM URL DIRECTORY...`.
 *
 * The kubelet updates a mounted Secret or ConfigMap by pointing its `..data` link elsewhere. Following that link
 * needs no token. The first pass always reloads, since a change may fall between the two containers' starts.
 * A refusal is final until the next change: Alertmanager keeps its last good configuration.
 */
export const RELOADER_PROGRAM = `const { readlinkSync } = require('node:fs');
const [url, ...directories] = process.argv.slice(1);
process.on('SIGTERM', () => process.exit());
let answered, lastLine;
async function pass() {
  let line = lastLine;
  try {
    const current = directories.map((directory) => readlinkSync(directory + '/..data')).join();
    if (current !== answered) {
      const response = await fetch(url, { method: 'POST', signal: AbortSignal.timeout(60000) });
      const reason = (await response.text()).trim();
      line = (response.ok ? 'Reloaded ' : 'Alertmanager refused ') + current + (reason && ': ' + reason);
      if (response.ok || response.status === 500) answered = current;
    }
  } catch (error) {
    line = 'Cannot reload yet: ' + (error.cause ?? error).message;
  }
  if (line !== lastLine) console.log((lastLine = line));
  setTimeout(pass, 1000);
}
pass();`;
