import { isScalar, parseDocument, visit } from 'yaml';

const OLD_BOOLEAN = /^(?:(y|yes|on)|n|no|off)$/i;
const BOOLEAN_FIELD =
  /^(honor_|enable_|follow_|insecure_|track_|always_|convert_|proxy_from_|scrape_(classic|native)_|own_namespace$|allow_stale$)/;

/**
 * Reads a list of jobs as Prometheus does, which goes by each field's type: `yes` is true in a switch and text
 * elsewhere, and `1.10` stays `1.10`. An error gives the line alone, since the text is a Secret's.
 */
export function parseJobs(text: string): { jobs: unknown } | { error: string } {
  const document = parseDocument(text, { merge: true, logLevel: 'silent' });
  const [error] = document.errors;
  if (error) return { error: `is not valid YAML (${error.code} at line ${error.linePos?.[0].line ?? 1})` };
  visit(document, {
    Scalar(position, node, path) {
      if (node.type !== 'PLAIN' || position === 'key') return;
      const source = node.source ?? '';
      if (typeof node.value === 'number' && String(node.value) !== source) node.value = source;
      const { key } = path.at(-1) as { key?: unknown };
      const word = OLD_BOOLEAN.exec(source);
      if (word && isScalar(key) && BOOLEAN_FIELD.test(String(key.value))) node.value = word[1] !== undefined;
    },
  });
  try {
    return { jobs: (document.toJS() as unknown) ?? [] };
  } catch {
    return { error: 'has YAML aliases that do not resolve, or too many' };
  }
}
