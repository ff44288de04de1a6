import { childPath, isJsonObject } from '../../formats/json';
import { NotificationTemplates } from '../../languages/template/notification';
import { DEFAULT_ALERTMANAGER_VERSION } from '../../sidecar-contract/alertmanager';
import { defineCheck, type Issue, issue } from '../definition';
import type { AlertmanagerDescription } from '../input';

/** No notifier's fields are nested deeper. */
const DEEPEST = 10;

/** Templates of notifiers that Alertmanager loads, and fails on when it should notify. */
export const notificationTemplates = defineCheck({
  codes: {
    'notification-template': [
      'error',
      'routing',
      "A notifier's template cannot be rendered, so Alertmanager sends nothing.",
      'Fix it at the column in the message.',
      'outside an `AlertmanagerConfig` construct',
    ],
  },
  run({ alerting }, report) {
    const known = new Map<AlertmanagerDescription | undefined, NotificationTemplates>();
    const faults = (
      receivers: unknown,
      path: string,
      alertmanager?: AlertmanagerDescription,
    ): Issue<'notification-template'>[] => {
      const texts = [...textsIn(receivers, path)];
      if (texts.length === 0) return [];
      const templates =
        known.get(alertmanager) ??
        new NotificationTemplates(alertmanager?.version ?? DEFAULT_ALERTMANAGER_VERSION, alertmanager?.templates);
      known.set(alertmanager, templates);
      return texts.flatMap(([at, text]) => {
        const fault = templates.errorIn(text);
        return fault ? [issue('notification-template', at, `no notification would be sent: ${fault}`)] : [];
      });
    };
    for (const { entry, alertmanager } of alerting.teams)
      report(entry, ...faults(entry.spec.receivers, 'spec.receivers', alertmanager));
    for (const { entry, alertmanager } of alerting.platforms)
      report(
        entry,
        ...faults(alertmanager.config?.receivers, 'receivers', alertmanager).map((found) => ({
          ...found,
          certain: false,
        })),
      );
  },
});

/** Every text but the names of receivers, and the credentials that a hand-written configuration holds. */
function* textsIn(value: unknown, path: string, depth = 0): Generator<[path: string, text: string]> {
  if (typeof value === 'string' && depth > 2 && !/(password|secret|token|key|credentials|_url|\.url)$/.test(path))
    yield [path, value];
  if (depth === DEEPEST) return;
  const children = Array.isArray(value) ? value.entries() : isJsonObject(value) ? Object.entries(value) : [];
  for (const [key, child] of children) yield* textsIn(child, childPath(path, key), depth + 1);
}
