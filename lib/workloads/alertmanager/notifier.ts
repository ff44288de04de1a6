import { Auth } from '../../core/auth';
import { type ConfigMapKey, SecretKey } from '../../core/keys';
import { Tls } from '../../core/tls';
import { email, opsgenie, pagerDuty, slack, webhook, type NotifierContext } from './notifier-settings';
import type {
  EmailNotifierOptions,
  NotifierOptions,
  OpsgenieNotifierOptions,
  PagerDutyNotifierOptions,
  SlackNotifierOptions,
  WebhookNotifierOptions,
} from './notifier-options';

/** One way to tell people of an alert. Credentials are keys of Secrets in Alertmanager's namespace. */
export class Notifier {
  /** Posts Alertmanager's JSON to a URL. */
  public static webhook(options: WebhookNotifierOptions): Notifier {
    return new Notifier('webhook_configs', options, (context) => webhook(options, context));
  }

  /** Posts to Slack. */
  public static slack(options: SlackNotifierOptions): Notifier {
    return new Notifier('slack_configs', options, (context) => slack(options, context));
  }

  /** Opens a PagerDuty incident. */
  public static pagerDuty(options: PagerDutyNotifierOptions): Notifier {
    return new Notifier('pagerduty_configs', options, (context) => pagerDuty(options, context));
  }

  /** Opens an Opsgenie alert. */
  public static opsgenie(options: OpsgenieNotifierOptions): Notifier {
    return new Notifier('opsgenie_configs', options, (context) => opsgenie(options, context));
  }

  /** Sends an email. */
  public static email(options: EmailNotifierOptions): Notifier {
    return new Notifier('email_configs', options, (context) => email(options, context));
  }

  private constructor(
    private readonly section: string,
    private readonly options: NotifierOptions,
    private readonly settings: (context: NotifierContext) => object,
  ) {}

  /** @internal */
  public _keys(): (SecretKey | ConfigMapKey)[] {
    return Object.values(this.options).flatMap((option: unknown) => {
      if (option instanceof Tls) return [...option._secrets, ...option._configMaps];
      if (option instanceof Auth) return option._secrets;
      return option instanceof SecretKey ? [option] : [];
    });
  }

  /** @internal */
  public _render(context: NotifierContext): { section: string; settings: object } {
    const settings = { send_resolved: this.options.sendResolved ?? true, ...this.settings(context) };
    return { section: this.section, settings };
  }
}
