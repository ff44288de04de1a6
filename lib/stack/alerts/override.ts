import type { Duration } from 'cdk8s';

/** Changes to one built-in alert. docs/alerts.md lists their names and defaults. */
export interface AlertOverride {
  /**
   * Whether the alert is evaluated.
   *
   * @default true
   */
  readonly enabled?: boolean;

  /**
   * The value at which it fires, in the alert's own unit. A percentage is from 0 to 100.
   *
   * @default - the alert's own; not every alert has one
   */
  readonly threshold?: number;

  /**
   * How long the condition must hold before it fires: the rule's `for`.
   *
   * @default - the alert's own
   */
  readonly duration?: Duration;

  /**
   * The value of its `severity` label.
   *
   * @default - `critical` or `warning`, and `none` for the watchdog
   */
  readonly severity?: string;

  /**
   * More labels, such as the team to route it to.
   *
   * @default - only `severity`
   */
  readonly labels?: { [name: string]: string };

  /**
   * More annotations, such as `runbook_url`. A `summary` or `description` replaces the built-in one.
   *
   * @default - only `summary` and `description`
   */
  readonly annotations?: { [name: string]: string };
}
