export { Alertmanager } from './alertmanager';
export { AlertMatcher } from './matcher';
export { Notifier } from './notifier';
export type {
  EmailNotifierOptions,
  NotifierOptions,
  OpsgenieNotifierOptions,
  PagerDutyNotifierOptions,
  SlackNotifierOptions,
  WebhookNotifierOptions,
} from './notifier-options';
export type { AlertmanagerAttributes, AlertmanagerProps } from './props';
export type { AlertInhibition, AlertReceiver, AlertRoute } from './routing';
